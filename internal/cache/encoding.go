package cache

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"time"
)

// Every request decodes the head of every port, and JSON takes five times as long for
// that. So rows hold Go values as they are: the exported fields of a struct that are
// not zero, each after its number, and any other value as varints and bytes.

var timeType = reflect.TypeFor[time.Time]()

func encode(to []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return to // it is true, or it would have been left out
	case reflect.Int, reflect.Int64:
		return binary.AppendVarint(to, v.Int())
	case reflect.Uint8:
		return binary.AppendVarint(to, int64(v.Uint()))
	case reflect.Float64:
		return binary.AppendVarint(to, int64(math.Float64bits(v.Float())))
	case reflect.String:
		return append(binary.AppendVarint(to, int64(v.Len())), v.String()...)
	case reflect.Pointer:
		if v.IsNil() {
			return binary.AppendVarint(to, 0)
		}
		return encode(binary.AppendVarint(to, 1), v.Elem())
	case reflect.Slice:
		to = binary.AppendVarint(to, int64(v.Len()))
		for i := range v.Len() {
			to = encode(to, v.Index(i))
		}
		return to
	case reflect.Map:
		to = binary.AppendVarint(to, int64(v.Len()))
		for key, value := range v.Seq2() {
			to = encode(encode(to, key), value)
		}
		return to
	}
	if at, is := reflect.TypeAssert[time.Time](v); is {
		_, offset := at.Zone()
		return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(to, at.Unix()), int64(at.Nanosecond())), int64(offset))
	}
	for i := range v.NumField() {
		if field := v.Field(i); field.CanInterface() && !field.IsZero() {
			to = encode(binary.AppendVarint(to, int64(i+1)), field)
		}
	}
	return binary.AppendVarint(to, 0)
}

// decode returns a value whose strings are all parts of the one that it is given.
func decode[T any](data string) (value T, err error) {
	defer func() {
		if recover() != nil { // a length or a field's number was wrong
			err = errors.New("a row cannot be decoded")
		}
	}()
	(&decoder{data}).value(reflect.ValueOf(&value).Elem())
	return value, nil
}

type decoder struct{ rest string }

func (d *decoder) number() int64 {
	n, size := binary.Varint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	_, d.rest = d.rest[size-1], d.rest[size:]
	return n
}

// count reads a length, which cannot be more than the bytes that are left.
func (d *decoder) count() int {
	n := d.number()
	return len(d.rest[:n])
}

func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(d.number())
	case reflect.Uint8:
		v.SetUint(uint64(d.number()))
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(uint64(d.number())))
	case reflect.String:
		n := d.count()
		v.SetString(d.rest[:n])
		d.rest = d.rest[n:]
	case reflect.Pointer:
		if d.number() == 1 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case reflect.Slice:
		n := d.count()
		v.Grow(max(n, 1)) // so that an empty list is not nil
		v.SetLen(n)
		v.SetCap(n)
		for i := range n {
			d.value(v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range d.count() {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			d.value(key)
			d.value(value)
			v.SetMapIndex(key, value)
		}
	default:
		d.fields(v)
	}
}

func (d *decoder) fields(v reflect.Value) {
	if v.Type() == timeType {
		at := time.Unix(d.number(), d.number()).UTC()
		if offset := d.number(); offset != 0 {
			at = at.In(time.FixedZone("", int(offset)))
		}
		*v.Addr().Interface().(*time.Time) = at
		return
	}
	for field := d.number(); field != 0; field = d.number() {
		d.value(v.Field(int(field - 1)))
	}
}

package snapshot

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

const (
	// stepBytes and stepFiles bound what one step of upkeep packs.
	stepBytes = 16 << 20
	stepFiles = 2000
	// fewestPacked is the number of loose objects from which a pack is worth making.
	fewestPacked = 50
	// smallPack is the size under which a pack is merged into the next one that is made.
	smallPack = 2 << 20
	// block is the least that a file takes on disk.
	block = 4 << 10
)

// inventory is the content of the store's object folder.
type inventory struct {
	dir   string
	loose []objectFile
	packs []objectFile
	// leftovers are what killed processes left: temporary files, and packs without an index.
	leftovers []objectFile
	// sizes gives the room that each object takes.
	sizes map[string]int64
}

// objectFile is a loose object or a pack. A pack's path lacks its extension.
type objectFile struct {
	path string
	size int64
	old  bool // past leftoverAge
	ids  []string
}

func isObjectID(id string) bool {
	_, err := hex.DecodeString(id)
	return err == nil && (len(id) == 40 || len(id) == 64)
}

func readInventory(dir string) (*inventory, error) {
	stored := &inventory{dir: dir, sizes: map[string]int64{}}
	return stored, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return nil // a temporary file that has been renamed since
		}
		folder, name := filepath.Base(filepath.Dir(path)), entry.Name()
		file := objectFile{path: path, size: (info.Size() + block - 1) / block * block, old: time.Since(info.ModTime()) > leftoverAge}
		base := strings.TrimSuffix(path, filepath.Ext(path))
		switch isPack := folder == "pack" && strings.HasPrefix(name, "pack-"); {
		case isObjectID(folder + name):
			file.ids = []string{folder + name}
			stored.loose, stored.sizes[folder+name] = append(stored.loose, file), file.size
		case isPack && (!exists(base+".idx") || !exists(base+".pack")), strings.HasPrefix(name, "tmp_"), name[0] == '.':
			stored.leftovers = append(stored.leftovers, file)
		case isPack && path == base+".pack":
			file.path = base
			return stored.addPack(file, info.Size())
		}
		return nil
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (stored *inventory) addPack(pack objectFile, length int64) error {
	index, err := readPackIndex(pack.path)
	if err != nil {
		return err
	}
	offsets := map[string]int64{}
	for i := range index.count {
		id := hex.EncodeToString(index.id(i))
		pack.ids, offsets[id] = append(pack.ids, id), index.offset(i)
	}
	slices.SortFunc(pack.ids, func(a, b string) int { return cmp.Compare(offsets[b], offsets[a]) })
	for _, id := range pack.ids {
		stored.sizes[id], length = length-offsets[id]+int64(index.idSize+8), offsets[id]
	}
	pack.size += int64(len(index.content))
	stored.packs = append(stored.packs, pack)
	return nil
}

// plan sorts the files of the object folder by what upkeep does with them.
type plan struct {
	dead []objectFile
	// pressing files are to be packed without delay: loose objects, and packs that waste too much room.
	pressing []objectFile
	// mixed are the other packs that hold unwanted objects. They and the small ones go along if a step has room.
	mixed, small []objectFile
}

func (stored *inventory) plan(wanted selection) (p plan) {
	p.dead = slices.DeleteFunc(stored.leftovers, func(file objectFile) bool { return !file.old })
	var loose []objectFile
	for _, file := range stored.loose {
		switch stays := wanted.keeps(file.ids[0]); {
		case !stays && (file.old || wanted.evict[file.ids[0]]): // a new one may be about to get its event
			p.dead = append(p.dead, file)
		case stays && file.size <= largeFile: // a larger one gains little, and is quickest to remove as it is
			loose = append(loose, file)
		}
	}
	wasteOf, waste := map[string]int64{}, int64(0)
	for _, pack := range stored.packs {
		switch unwanted := slices.DeleteFunc(slices.Clone(pack.ids), wanted.keeps); {
		case len(unwanted) == len(pack.ids):
			p.dead = append(p.dead, pack)
		case len(unwanted) > 0:
			for _, id := range unwanted {
				wasteOf[pack.path] += stored.sizes[id]
			}
			p.mixed, waste = append(p.mixed, pack), waste+wasteOf[pack.path]
		case pack.size < smallPack:
			p.small = append(p.small, pack)
		}
	}
	// In a full store each new snapshot pushes out an old one. With no waste allowed, each write would rewrite a pack.
	slices.SortFunc(p.mixed, func(a, b objectFile) int { return cmp.Compare(wasteOf[b.path], wasteOf[a.path]) })
	for waste > wanted.allowedWaste {
		waste -= wasteOf[p.mixed[0].path]
		p.pressing, p.mixed = append(p.pressing, p.mixed[0]), p.mixed[1:]
	}
	if len(loose) >= fewestPacked || slices.ContainsFunc(loose, func(file objectFile) bool { return isUncompressed(file.path) }) {
		p.pressing = append(p.pressing, loose...)
	}
	return p
}

// compact removes what is not wanted, and moves a bounded part of the rest into
// one new pack. That is complete before anything that it replaces is removed.
// The commands of repo must use this object folder.
func (stored *inventory) compact(ctx context.Context, repo *git.Repo, wanted selection) (UpkeepResult, error) {
	p := stored.plan(wanted)
	freed, stopped := remove(ctx, p.dead)
	toPack := len(p.pressing) + len(p.mixed)
	if stopped || toPack == 0 {
		return UpkeepResult{Freed: freed, More: stopped, pressing: stopped}, nil
	}

	var replaced []objectFile
	var list strings.Builder
	var size int64
	for _, file := range slices.Concat(p.pressing, p.mixed, p.small) {
		if size += file.size; size > stepBytes && replaced != nil || len(replaced) == stepFiles {
			break
		}
		replaced = append(replaced, file)
		for _, id := range file.ids {
			if path, keep := wanted.keep[id]; keep {
				list.WriteString(id + " " + path + "\n")
			}
		}
	}
	pack, err := stored.writePack(ctx, repo, list.String())
	if err != nil {
		return UpkeepResult{Freed: freed}, err
	}
	packed := len(replaced)
	removed, stopped := remove(ctx, slices.DeleteFunc(replaced, func(file objectFile) bool { return file.path == pack.path }))
	return UpkeepResult{
		Freed:    freed + max(0, removed-pack.size),
		More:     stopped || packed < toPack,
		pressing: stopped || packed < len(p.pressing),
	}, nil
}

func (stored *inventory) writePack(ctx context.Context, repo *git.Repo, list string) (objectFile, error) {
	base := filepath.Join(stored.dir, "pack", "pack")
	if err := os.MkdirAll(filepath.Dir(base), 0o700); err != nil {
		return objectFile{}, err
	}
	name, err := repo.Feed(ctx, list,
		"-c", "pack.indexVersion=2", "-c", "pack.packSizeLimit=0", "-c", "pack.writeReverseIndex=false",
		"pack-objects", "--quiet", "--delta-base-offset", "--window=4", "--depth=50", "--compression=3", base)
	if err != nil {
		return objectFile{}, err
	}
	info, err := os.Stat(base + "-" + name + ".pack")
	if err != nil {
		return objectFile{}, err
	}
	return objectFile{path: base + "-" + name, size: info.Size()}, nil
}

// remove deletes files until ctx is done. One that cannot be deleted, as on
// Windows while git reads it, is left for a later step.
func remove(ctx context.Context, files []objectFile) (freed int64, stopped bool) {
	for _, file := range files {
		if ctx.Err() != nil {
			return freed, true
		}
		err := os.Remove(file.path)
		if errors.Is(err, fs.ErrNotExist) && len(file.ids) > 0 { // a pack, which git no longer sees once its index has gone
			err = errors.Join(os.Remove(file.path+".idx"), os.Remove(file.path+".pack"))
		}
		if err == nil {
			freed += file.size
		}
	}
	return freed, false
}

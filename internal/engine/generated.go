package engine

import "github.com/stateport/stateport/port"

// RoomFolder makes a folder for generated files and returns its path. It fails
// if the settings cannot be read, since they say what such files must not hold.
func (e *Engine) RoomFolder(name string) (string, error) {
	if _, err := e.settings(); err != nil {
		return "", err
	}
	if err := e.Store.Claim(); err != nil {
		return "", err
	}
	return e.Store.Folder(port.Rooms, name)
}

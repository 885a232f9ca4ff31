package runfolder

import (
	"fmt"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
)

// PickCases reads only the cases at the wanted positions, counted from 0 in the order of [Folder.Cases].
func (f *Folder) PickCases(wanted map[int]bool) (map[string]*dataset.Case, error) {
	byID := map[string]*dataset.Case{}
	for c, err := range casesAt(f.Dir, func(position int) bool { return wanted[position] }) {
		if err != nil {
			return nil, err
		}
		byID[c.ID] = c
	}
	return byID, nil
}

// PickChats reads only the chats with the wanted keys. As in [Folder.Chats], a key's last line counts.
func (f *Folder) PickChats(wanted map[chat.Key]bool) (map[chat.Key]*chat.Chat, error) {
	byKey := map[chat.Key]*chat.Chat{}
	if len(wanted) == 0 {
		return byKey, nil
	}
	file, err := OpenChats(f.path(ChatsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for line, err := range file.lines() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path(ChatsFile), err)
		}
		key, err := keyOf(line.Text)
		if err == nil && wanted[key] {
			byKey[key], err = chat.Parse(line.Text)
		}
		if err != nil {
			return nil, file.notAChat(line.Number, err)
		}
	}
	return byKey, nil
}

package api

import (
	"slices"
	"strings"
)

// modifierNames maps the usual spellings of the keys that are held down to their own names.
var modifierNames = map[string]string{
	"control": "Control", "ctrl": "Control", "shift": "Shift", "alt": "Alt", "option": "Alt",
	"meta": "Meta", "cmd": "Meta", "command": "Meta", "controlormeta": "ControlOrMeta",
}

// SplitKey reads a key such as Enter, Shift+Tab or Control+s. The last part is one of
// StepKeys or, after a modifier other than Shift, a letter or a digit, which it returns in lower case.
//
// No form of paste is accepted: it would put the employee's clipboard, which nobody has confirmed, into the page.
func SplitKey(chord string) (modifiers []string, key string, ok bool) {
	parts := strings.Split(chord, "+")
	key = parts[len(parts)-1]
	for _, part := range parts[:len(parts)-1] {
		modifier := modifierNames[strings.ToLower(part)]
		if modifier == "" || slices.Contains(modifiers, modifier) {
			return nil, "", false
		}
		modifiers = append(modifiers, modifier)
	}
	if slices.Contains(StepKeys, key) {
		return modifiers, key, true
	}
	key = strings.ToLower(key)
	isShortcut := slices.ContainsFunc(modifiers, func(modifier string) bool { return modifier != "Shift" })
	pastes := key == "v" && !slices.Equal(modifiers, []string{"Alt"})
	return modifiers, key, isShortcut && !pastes && len(key) == 1 && strings.ContainsAny(key, "abcdefghijklmnopqrstuvwxyz0123456789")
}

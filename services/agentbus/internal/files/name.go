package files

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"github.com/ambitworks/ambit/api"
)

// maxExtensionBytes is the longest ending that is kept when a name must be cut.
const maxExtensionBytes = 16

// cleanName makes a name that is safe to show and to save under. It loses its folders,
// and the characters that could make it read as another, such as those that reverse text.
func cleanName(given string) string {
	name := given[strings.LastIndexAny(given, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return r
	}, name)
	if len(name) > api.MaxFileNameBytes {
		extension := path.Ext(name)
		if len(extension) > maxExtensionBytes {
			extension = ""
		}
		name = strings.ToValidUTF8(name[:api.MaxFileNameBytes-len(extension)], "") + extension
	}
	// A name that begins with a dot would be saved as a hidden file, such as a shell's settings.
	name = strings.TrimFunc(name, func(r rune) bool { return r == '.' || unicode.IsSpace(r) })
	return cmp.Or(name, "file")
}

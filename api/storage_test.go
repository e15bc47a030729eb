package api

import (
	"regexp"
	"testing"
)

// One that is not marked would be refused on a low disk, and would wait behind a flood.
func TestWhatTakesAuthorityAwayHasRoomOfItsOwn(t *testing.T) {
	takesAway := regexp.MustCompile(`\.(revoke|cancel|pause|end|clear|discard\w*|delete)$`)
	for _, spec := range Catalog() {
		if spec.Path != "" && takesAway.MatchString(spec.Name) && !spec.Withdraws {
			t.Errorf("%s must set Withdraws", spec.Name)
		}
	}
}

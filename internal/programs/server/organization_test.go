package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAChangedOrganizationStopsTheStart(t *testing.T) {
	t.Parallel()
	s := ambittest.Start(t)
	changed := s.Config
	changed.Organization = "another"
	if err := failedStart(t, changed); !strings.Contains(fmt.Sprint(err), `"default": set AMBIT_ORGANIZATION_ID`) {
		t.Errorf("got %v", err)
	}
}

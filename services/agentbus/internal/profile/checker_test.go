package profile_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
)

var origins = []string{"https://a.example.com", "https://b.example.com", "https://c.example.com"}

// scene is a worker whose browser is signed in as somebody on each site, and that tells the truth of those that it reads.
type scene struct {
	checker  profile.Checker
	signedIn map[string]string
}

func randomScene(t *testing.T, random *rand.Rand) scene {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	s := scene{signedIn: map[string]string{}}
	s.checker.AppAt = map[string]*api.App{}
	s.checker.Employee = internalapi.AccountState{AppAccounts: map[string]string{}}
	s.checker.Employee.ERPAccount = pick("", "mia", "mia")
	beat := api.HeartbeatRequest{Apps: map[string]string{}}
	for _, origin := range origins {
		s.signedIn[origin] = pick("", "noah", "MIA", "m.k")
		kind := pick("no app", "open", "broken", "sign-in", "sign-in")
		if kind == "no app" {
			continue
		}
		app := &api.App{Key: origin}
		app.Identity.None = kind == "open"
		if kind == "broken" {
			app.Problem = "it cannot be read"
		}
		s.checker.AppAt[origin] = app
		if random.IntN(2) == 0 {
			s.checker.Employee.AppAccounts[app.Key] = "m.k"
		}
		if random.IntN(4) > 0 {
			beat.Apps[app.Key] = s.signedIn[origin]
		}
	}
	if random.IntN(2) == 0 {
		beat.ERPOrigin = pick(origins...)
		beat.ERPAccount = s.signedIn[beat.ERPOrigin]
	}
	said, err := profile.New(&beat)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := said.Encode()
	if err != nil {
		t.Fatal(err)
	}
	s.checker.Profile = profile.Decode(said.ERPAccount, stored)
	return s
}

func TestAWriteIsAllowedOnlyAsTheEmployeeOrWhereThereIsNoSignIn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	allowed := 0
	for range 3000 {
		s := randomScene(t, random)
		for _, origin := range origins {
			if s.checker.Identity(origin) != nil || s.checker.CheckWrite(origin) != nil {
				continue
			}
			allowed++
			want := s.checker.Employee.ERPAccount
			app := s.checker.AppAt[origin]
			if app != nil {
				want = s.checker.Employee.AccountIn(app.Key)
			}
			if app != nil && app.Identity.None {
				continue
			}
			if want == "" || !strings.EqualFold(s.signedIn[origin], want) || app != nil && app.Problem != "" {
				t.Fatalf("a write at %s is allowed in %+v", origin, s)
			}
		}
	}
	if allowed < 1000 {
		t.Errorf("only %d writes were allowed", allowed)
	}
}

func TestAWorkerIsAskedToLookOnlyWhereASignInIsMissing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		s := randomScene(t, random)
		awaited := s.checker.AwaitedSignIns(origins, nil)
		if hold := s.checker.Hold(origins, nil); len(awaited) > 0 && (hold == nil || hold.Reason != api.HoldSignIn) {
			t.Fatalf("%v are awaited while the hold is %+v", awaited, hold)
		}
		rest := slices.DeleteFunc(slices.Clone(origins), func(origin string) bool { return slices.Contains(awaited, origin) })
		if len(awaited) > 0 && s.checker.Hold(rest, nil) != nil {
			t.Fatalf("signing in to %v would not free the task in %+v", awaited, s)
		}
	}
}

func TestAStepThatALaterServerStoredGoesOnlyToAWorkerThatKnowsIt(t *testing.T) {
	var steps []api.Step
	if err := json.Unmarshal([]byte(`[{"do": "if", "then": [{"do": "click", "selector": "a", "loudly": true}]}]`), &steps); err != nil {
		t.Fatal(err)
	}
	checker := profile.Checker{Profile: profile.Profile{Apps: map[string][]byte{}}}
	if hold := checker.Hold(nil, steps); hold == nil || hold.Needs != "if, loudly, then" {
		t.Errorf("got %+v", hold)
	}
	checker.Steps = []api.StepKind{"if", "click"}
	checker.StepFields = []string{"then", "loudly"}
	if hold := checker.Hold(nil, steps); hold != nil {
		t.Errorf("got %+v", hold)
	}
}

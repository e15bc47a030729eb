package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// handler shows a page or carries out a form. Its error is explained to the person.
type handler func(*visit) error

// visit is one request to the console.
type visit struct {
	*console
	locale
	w    http.ResponseWriter
	r    *http.Request
	from bus.From
	// me is nil until the person is known.
	me        *api.Me
	workspace api.Settings
	// waiting is nil until the page or its frame has read it.
	waiting *waiting
	// quotas is likewise.
	quotas *api.Quotas
}

// public serves a handler that needs no sign-in.
func (c *console) public(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r, from: bus.From{Token: web.SessionToken(r), Address: web.ClientAddress(r, c.config.TrustedProxies)}}
		v.locale = locale{wording.Choose(v.cookie(languageCookie), r.Header.Get("Accept-Language")), time.UTC}
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.refuse(err)
		}
	}
}

// guarded serves a handler to a person who is signed in and holds the permission, if one is given.
func (c *console) guarded(permission api.Permission, handle handler) http.HandlerFunc {
	return c.public(func(v *visit) error {
		if api.KindOf(v.from.Token) != api.Session {
			return api.Unauthenticated
		}
		var calls errgroup.Group
		me := start(&calls, v, api.GetMe, api.Empty{})
		workspace := start(&calls, v, api.GetWorkspace, api.Empty{})
		if err := calls.Wait(); err != nil {
			return err
		}
		v.me = me
		v.workspace = *workspace
		v.locale = locale{wording.Choose(v.cookie(languageCookie), workspace.Language), zoneNamed(workspace.TimeZone)}
		if permission != "" && !v.can(permission) {
			return api.Forbidden
		}
		return handle(v)
	})
}

func (v *visit) readForm() error {
	if v.r.Method == http.MethodPost && v.r.URL.Path != uploadPath && v.r.URL.Path != batchesPath {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, api.MaxConsoleFormBytes)
	}
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return api.TooLarge
	}
	if err != nil && !errors.Is(err, api.RateLimited) {
		return api.InvalidRequest
	}
	return err
}

func (v *visit) can(permission api.Permission) bool {
	return v.me != nil && slices.Contains(v.me.Permissions, permission)
}

// t translates a phrase. The catalog's test finds phrases by this name.
func (v *visit) t(phrase string, values ...any) string { return v.language.Say(phrase, values...) }

// field is a form or query value, without the spaces that typing and pasting leave around it.
func (v *visit) field(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

// names reads a field that lists names, separated by commas, semicolons or spaces, full-width ones included.
func (v *visit) names(name string) []string {
	return strings.FieldsFunc(norm.NFKC.String(v.field(name)), func(r rune) bool { return strings.ContainsRune(", ;、", r) })
}

// number reads a whole number, or 0 from an empty field.
func (v *visit) number(name string) (int, error) {
	number, err := strconv.Atoi(cmp.Or(strings.TrimPrefix(norm.NFKC.String(v.field(name)), "#"), "0"))
	if err != nil {
		return 0, v.mistake(name, v.t("Enter a whole number."))
	}
	return number, nil
}

func (v *visit) param(name string) string { return chi.URLParam(v.r, name) }

// id is the path's id. Malformed text becomes an id that nothing has, so the service answers not_found.
func (v *visit) id() uuid.UUID {
	id, err := uuid.Parse(v.param("id"))
	if err != nil {
		return uuid.Max
	}
	return id
}

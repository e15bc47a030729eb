package console

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"

	"github.com/ambitworks/ambit/api"
)

// view is what a template is given.
type view map[string]any

// formReply is the JSON that answers a form. The page's script acts on it without
// loading a new page, so a refusal leaves what was typed in place.
type formReply struct {
	// Location is the page to go to. Without one, the page refreshes its content.
	Location string `json:"location,omitzero"`
	Notice   string `json:"notice,omitzero"`
	// Result is HTML to show under the form, and Secret is HTML to show once, in a dialog.
	Result  string `json:"result,omitzero"`
	Secret  string `json:"secret,omitzero"`
	Problem string `json:"problem,omitzero"`
	Field   string `json:"field,omitzero"`
	// FileID answers an upload.
	FileID string `json:"fileId,omitzero"`
}

// show answers with a whole page.
func (v *visit) show(name, title string, data view) error {
	return v.showWithStatus(http.StatusOK, name, title, data)
}

func (v *visit) showWithStatus(status int, name, title string, data view) error {
	data["Frame"] = v.frame(name, title)
	data["Query"] = v.r.URL.Query()
	page, err := v.render(name, data)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = v.w.Write(page)
	return nil
}

func (v *visit) render(name string, data any) ([]byte, error) {
	var page bytes.Buffer
	err := v.templatesFor(v.locale).ExecuteTemplate(&page, name, data)
	return page.Bytes(), err
}

func (v *visit) answer(status int, reply formReply) {
	body, _ := api.Marshal(reply)
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_, _ = v.w.Write(body)
}

// done answers a form with a notice, unless its operation failed.
func (v *visit) done(err error, notice string) error { return v.doneAt(err, "", notice) }

// doneAt is like done, and goes on to another page.
func (v *visit) doneAt(err error, location, notice string) error {
	if err == nil {
		v.answer(http.StatusOK, formReply{Location: location, Notice: notice})
	}
	return err
}

// result answers a form that changes nothing, such as a preview, with HTML to show under it.
func (v *visit) result(name string, data any) error {
	html, err := v.render(name, data)
	if err == nil {
		v.answer(http.StatusOK, formReply{Result: string(html)})
	}
	return err
}

// copyable is a value with a button that copies it.
type copyable struct{ Label, Value string }

// showSecrets answers a form with values that are shown only once. They travel in
// the reply's body, so neither the browser's history nor a reload brings them back.
func (v *visit) showSecrets(title, advice string, values ...copyable) error {
	html, err := v.render("secret", view{"Title": title, "Advice": advice, "Values": values})
	if err == nil {
		v.answer(http.StatusOK, formReply{Secret: string(html)})
	}
	return err
}

// wordedError is a refusal that is already in the person's language.
type wordedError struct {
	status int
	field  string
	text   string
}

func (e *wordedError) Error() string { return e.text }

// mistake refuses a form because of one field, which the page then marks.
func (v *visit) mistake(field, text string) error {
	return &wordedError{http.StatusBadRequest, field, text}
}

// reword replaces the message of a refusal that has this code, and returns any other error unchanged.
func reword(err error, code api.Code, text string) error {
	if !errors.Is(err, code) {
		return err
	}
	return &wordedError{code.Info().Status, api.AsError(err).Field, text}
}

// explain words any error in the person's language.
func (v *visit) explain(err error) *wordedError {
	if worded, ok := errors.AsType[*wordedError](err); ok {
		return worded
	}
	problem := api.AsError(err)
	if problem == nil {
		v.log.ErrorContext(v.r.Context(), "the console failed", "path", v.r.URL.Path, "error", err)
		problem = api.AsError(api.Internal)
	}
	text := problem.Detail
	switch {
	case problem.Code == api.InvalidRequest || problem.Code == api.Conflict:
		// Only the service knows which rule was broken.
		text = v.t("{1} ({2})", v.language.Term("refusal", problem.Code), problem.Detail)
	case v.language.Knows("refusal", problem.Code):
		text = v.language.Term("refusal", problem.Code)
	}
	return &wordedError{problem.Status, problem.Field, text}
}

// refuse sends an error: as JSON to a form, and otherwise as a page or a redirect to the sign-in.
func (v *visit) refuse(err error) {
	problem := v.explain(err)
	switch {
	case v.r.Method == http.MethodPost:
		v.answer(problem.status, formReply{Problem: problem.text, Field: problem.field})
	case errors.Is(err, api.Unauthenticated):
		location := "/sign-in"
		if v.r.URL.Path != "/" {
			location += "?next=" + url.QueryEscape(v.r.URL.RequestURI())
		}
		http.Redirect(v.w, v.r, location, http.StatusSeeOther)
	default:
		if v.showWithStatus(problem.status, "problem", v.t("This page cannot be shown"), view{"Problem": problem.text}) != nil {
			http.Error(v.w, problem.text, problem.status)
		}
	}
}

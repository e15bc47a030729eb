package apischema

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
)

func TestRefusalsNameTheFieldAndNeverTheValue(t *testing.T) {
	const secret = "hunter2-secret"
	for body, want := range map[string]string{
		`{"username":"a","password":"` + secret + `"}`:                              "role: is required",
		`{"username":"a","passwrd":"` + secret + `","role":"user"}`:                 "passwrd: unknown key",
		`{"username":"a","Password":"` + secret + `","role":"user"}`:                "Password: unknown key",
		`{"username":"a","password":["` + secret + `"],"role":"user"}`:              "password: expected string",
		`{"username":"a","password":"x","role":"` + secret + `"}`:                   "role: expected value to be one of",
		`{"username":"a","password":"x","password":"` + secret + `","role":"user"}`: "password: given more than once",
		`{"username":"a","password":"` + secret:                                     "not valid JSON",
		`{"username":"a","password":"` + secret + "\xff\"}":                         "UTF-8",
		`{"username":"a\u0000","password":"` + secret + `","role":"user"}`:          "NUL",
		`"` + secret + `"`: "must be a JSON object",
		`null`:             "is required",
		``:                 "is required",
		`{"username":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`: "nests deeper",
	} {
		_, err := Decode(api.CreateAccount, api.Input{Body: []byte(body)})
		if !errors.Is(err, api.InvalidRequest) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v, want %q", body, err, want)
		}
	}
}

func TestABodyMayBeSavedByAWindowsEditor(t *testing.T) {
	in, err := Decode(api.SignIn, api.Input{Body: []byte("\ufeff{\r\n \"username\": \"a\",\r\n \"password\": \"b\"\r\n}\r\n")})
	if err != nil || *in != (api.Login{Username: "a", Password: "b"}) {
		t.Errorf("got %v, %v", in, err)
	}
}

func TestParameters(t *testing.T) {
	for query, want := range map[string]string{
		"limit=201": "limit: expected number <= 200", "limit=0": "limit: expected number >= 1", "limit=ten": "whole number",
		"cursor=abc": "next_cursor", "since=yesterday": "RFC 3339", "typ=x": "typ: unknown parameter",
		"type=a&type=b": "more than once", "type=%00": "NUL", "type=%ff": "UTF-8",
	} {
		params, _ := url.ParseQuery(query)
		if _, err := Decode(api.ListAudit, api.Input{Params: params}); !errors.Is(err, api.InvalidRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
	params, _ := url.ParseQuery("since=2027-01-31T09:00:00+08:00")
	if in, err := Decode(api.ListAudit, api.Input{Params: params}); err != nil || in.Since.UTC().Hour() != 1 {
		t.Errorf("an unescaped offset: got %v, %v", in, err)
	}
	if _, err := Decode(api.GetAccount, api.Input{Params: url.Values{"id": {"7"}}}); !errors.Is(err, api.NotFound) {
		t.Errorf("a made-up id: got %v", err)
	}
}

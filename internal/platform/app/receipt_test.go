package app_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
)

func show(fields []api.SentField) string {
	var shown []string
	for _, f := range fields {
		if f.Secret {
			f.Value += "(secret)"
		}
		shown = append(shown, f.Name+"="+f.Value)
	}
	return strings.Join(shown, " ")
}

func TestFields(t *testing.T) {
	for want, request := range map[string]app.Request{
		"id=7 b=x y a=100% _csrf=(secret)":         post("/?id=7#no=1", formType, "b=x+y&a=100%&_csrf=1"),
		"p.0.name=Ann p.1=12.50 p.2=[] ok=null":    post("/", jsonType, `{"p":[{"name":"Ann"},12.50,[]],"ok":null}`),
		"note=hi file=a.pdf (5 bytes)":             postParts("/", "note", "hi", "@a.pdf", "12345"),
		"body=<order>7</order>":                    post("/", "text/xml", "<order>7</order>"),
		"body=22 bytes":                            post("/", "text/xml", "<password>x</password>"),
		"body=2 bytes":                             post("/", "image/png", "\x89\x00"),
		"shipping=air secretary=Bo author=Li":      post("/", formType, "shipping=air&secretary=Bo&author=Li"),
		"0.name=password 0.value=(secret)":         post("/", jsonType, `[{"name":"password","value":"x"}]`),
		"back=(secret) next=https://a.example/?p=": post("/", formType, "back=/in%3Ftoken%3D1&next=https://a.example/%3Fp%3D"),
	} {
		if got := show(app.Fields(request)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEmptyFieldsMakeWayForOthers(t *testing.T) {
	got := show(app.Fields(post("/", formType, strings.Repeat("blank=&", 150)+"amount=75")))
	if got != "amount=75 …=150 more" {
		t.Errorf("got %s", got)
	}
}

func TestASecretIsLeftOutAtAnyDepth(t *testing.T) {
	names := []string{
		"password", "user[password_confirmation]", "authenticity_token", "csrfmiddlewaretoken", "_wpnonce", "sessionId",
		"OTP", "card-number", "X-API-Key", "newPwd", "pass1", "cvv2", "client_secret", "登录密码",
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		body := fmt.Sprintf(`{%q:%s,"amount":75}`, names[random.IntN(len(names))], []string{`"hunter2"`, `["hunter2"]`, `{"new":"hunter2"}`}[random.IntN(3)])
		for range random.IntN(4) {
			body = fmt.Sprintf([]string{`{"data":%s}`, `[1,%s]`, `{"data":%q}`}[random.IntN(3)], body)
		}
		for _, request := range []app.Request{
			post("/", jsonType, body),
			post("/", formType, "data="+url.QueryEscape(body)),
			post("/?data="+url.QueryEscape(body), "", ""),
			postParts("/", "data", body),
		} {
			got := show(app.Fields(request))
			if strings.Contains(got, "hunter2") || !strings.Contains(got, "(secret)") || !strings.Contains(got, "amount=75") {
				t.Fatalf("%s became %s", body, got)
			}
		}
	}
}

func FuzzRequest(f *testing.F) {
	upload := postParts("/", "a", "b", "@c", "d")
	f.Add("/rpc/", upload.ContentType, string(upload.Body))
	f.Add("/rpc/?a=%ff", formType, strings.Repeat("a=\xff1&", 2000))
	f.Add("/rpc/", jsonType, strings.Repeat(`{"a":`, 600)+`"\ud800"`+strings.Repeat("}", 600))
	f.Add("/rpc/", jsonType, `[{"method":"`+strings.Repeat("长", 501)+`"},]`)
	a := compile(f, definition())
	f.Fuzz(func(t *testing.T, path, contentType, body string) {
		request := post(path, contentType, body)
		fields := app.Fields(request)
		if len(fields) > api.MaxReceiptFields {
			t.Errorf("%d fields", len(fields))
		}
		for _, field := range fields {
			for _, text := range []string{field.Name, field.Value} {
				if !utf8.ValidString(text) || utf8.RuneCountInString(text) > api.MaxReceiptValue {
					t.Errorf("kept %q", text)
				}
			}
		}
		if !a.IsWrite(post("/find?action=trash", contentType, body)) {
			t.Error("a body made a write a read")
		}
	})
}

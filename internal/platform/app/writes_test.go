package app_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/app"
)

const (
	formType = "application/x-www-form-urlencoded; charset=UTF-8"
	jsonType = "application/json"
)

func post(path, contentType, body string) app.Request {
	return app.Request{Method: "POST", URL: site + path, ContentType: contentType, Body: []byte(body)}
}

// postParts sends names and values in turn. A name that starts with @ is a file's.
func postParts(path string, pairs ...string) app.Request {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for i := 0; i < len(pairs); i += 2 {
		if name, isFile := strings.CutPrefix(pairs[i], "@"); isFile {
			file, _ := parts.CreateFormFile("file", name)
			_, _ = file.Write([]byte(pairs[i+1]))
		} else {
			_ = parts.WriteField(name, pairs[i+1])
		}
	}
	_ = parts.Close()
	return post(path, parts.FormDataContentType(), body.String())
}

func TestIsWrite(t *testing.T) {
	a := compile(t, definition())
	cutShort := postParts("/rpc/", "method", "a.read", "method", "a.delete")
	cutShort.Body = cutShort.Body[:len(cutShort.Body)-90]
	for name, c := range map[string]struct {
		request app.Request
		write   bool
	}{
		"a GET":                       {app.Request{Method: "GET", URL: site + "/rpc/?method=a.delete"}, false},
		"a GET among the writes":      {app.Request{Method: "GET", URL: site + "/post?action=tr%61sh"}, true},
		"a path among the reads":      {post("/find/all", "", ""), false},
		"an escaped path":             {post("/%E6%8A%A5%E8%A1%A8/1", "", ""), false},
		"writes win":                  {post("/find/%73ave", "", ""), true},
		"writes win by a field":       {post("/find", formType, "action=trash"), true},
		"an escaped way out":          {post("/find/..%2Forders", "", ""), true},
		"another path":                {post("/x/rpc/", jsonType, `{"method":"a.read"}`), true},
		"another origin":              {app.Request{Method: "POST", URL: "https://other.example.com/find"}, true},
		"a socket among the reads":    {app.Request{Method: "POST", URL: "wss://erp.example.com/find"}, false},
		"JSON as plain text":          {post("/rpc/", "text/plain", `{"method":"a.read"}`), false},
		"a nested key":                {post("/rpc/", jsonType, `{"params":{"method":"a.read"}}`), true},
		"a field with no pattern":     {post("/edit", formType, "text=a&preview="), false},
		"that field left out":         {post("/edit", formType, "text=a"), true},
		"the query against the body":  {post("/rpc/?method=a.read", formType, "method=a.delete"), true},
		"an empty batch":              {post("/rpc/", jsonType, `[]`), true},
		"a batch with a stray item":   {post("/rpc/", jsonType, `[{"method":"a.read"},7]`), true},
		"broken JSON":                 {post("/rpc/?method=a.read", jsonType, `{"method":"a.del`), true},
		"two JSON values":             {post("/rpc/", jsonType, `{"method":"a.read"}{"method":"a.delete"}`), true},
		"a multipart body, cut short": {cutShort, true},
	} {
		if got := a.IsWrite(c.request); got != c.write {
			t.Errorf("%s: write is %v", name, got)
		}
	}
}

func TestWithoutAnAppTheMethodDecides(t *testing.T) {
	var none *app.App
	for method, want := range map[string]bool{"GET": false, "HEAD": false, "OPTIONS": false, "POST": true, "DELETE": true, "": true} {
		if none.IsWrite(app.Request{Method: method, URL: site}) != want {
			t.Errorf("%q: write is not %v", method, want)
		}
	}
}

// However several operations are packed into one request, it is a read only if each is.
func TestARequestIsAReadOnlyIfAllOfItIs(t *testing.T) {
	a := compile(t, definition())
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var pairs, members, quoted, parts []string
		write := false
		for range 1 + random.IntN(4) {
			method := []string{"a.read", "b.search", "c.read", "a.delete", ""}[random.IntN(5)]
			write = write || method == "a.delete" || method == ""
			pairs = append(pairs, "method="+method)
			members = append(members, fmt.Sprintf(`"method":%q`, method))
			quoted = append(quoted, fmt.Sprintf("%q", method))
			parts = append(parts, "method", method)
		}
		for _, request := range []app.Request{
			post("/rpc/?"+strings.Join(pairs, "&"), "", ""),
			post("/rpc/?"+pairs[0], formType, strings.Join(pairs[1:], "&")),
			post("/rpc/", jsonType, "{"+strings.Join(members, ",")+"}"),
			post("/rpc/", jsonType, "[{"+strings.Join(members, "},{")+"}]"),
			post("/rpc/", jsonType, `{"method":[`+strings.Join(quoted, ",")+"]}"),
			postParts("/rpc/", parts...),
		} {
			if a.IsWrite(request) != write {
				t.Fatalf("%s %s: write is not %v", request.URL, request.Body, write)
			}
		}
	}
}

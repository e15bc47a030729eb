package web

import (
	"mime"
	"net/http"
)

// MayBeJSON reports whether a request labels its body as JSON, or does not say.
// curl labels every body as a form unless it is told otherwise, so that says nothing.
func MayBeJSON(r *http.Request) bool {
	label := r.Header.Get("Content-Type")
	if label == "application/json" || label == "" {
		return true
	}
	media, _, _ := mime.ParseMediaType(label)
	return media == "application/json" || media == "application/x-www-form-urlencoded"
}

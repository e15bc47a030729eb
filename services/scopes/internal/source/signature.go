package source

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	toleranceSeconds = 300
	standardPrefix   = "whsec_"
)

// NewSecret makes a secret in the form that the sender accepts.
func NewSecret(sourceType string) string {
	key := make([]byte, 32) // GitLab takes exactly 32 bytes.
	_, _ = rand.Read(key)   // It never fails.
	if signsAsStandard(sourceType) {
		return standardPrefix + base64.StdEncoding.EncodeToString(key)
	}
	return hex.EncodeToString(key)
}

// CheckSecret refuses a chosen secret that could never verify a delivery.
func CheckSecret(sourceType, secret string) error {
	switch {
	case sourceType == Generic:
		return errors.New("a generic webhook takes no secret: its URL is the secret")
	case secret != strings.TrimSpace(secret):
		return errors.New("the secret starts or ends with white space")
	case signsAsStandard(sourceType) && len(standardKeys(secret)) == 0:
		return errors.New("what follows whsec_ in the secret must be base64")
	}
	return nil
}

func signsAsStandard(sourceType string) bool {
	return sourceType == "standard" || sourceType == "gitlab"
}

func verifyGitHub(r Request, secret string, _ time.Time) error {
	return matchSignature("sha256="+hex.EncodeToString(sign([]byte(secret), "", r.Body)), r.Header("X-Hub-Signature-256"))
}

func verifyGitea(r Request, secret string, _ time.Time) error {
	return matchSignature(hex.EncodeToString(sign([]byte(secret), "", r.Body)), r.Header("X-Forgejo-Signature"), r.Header("X-Gitea-Signature"))
}

func verifyGitLab(r Request, secret string, now time.Time) error {
	if matchSignature(secret, r.Header("X-Gitlab-Token")) == nil {
		return nil
	}
	return verifyStandard(r, secret, now)
}

func verifyStripe(r Request, secret string, now time.Time) error {
	var timestamp string
	var offered []string
	for part := range strings.SplitSeq(r.Header("Stripe-Signature"), ",") {
		switch scheme, value, _ := strings.Cut(strings.TrimSpace(part), "="); scheme {
		case "t":
			timestamp = value
		case "v1": // Stripe asks that other schemes be ignored, against downgrades.
			offered = append(offered, value)
		}
	}
	if err := matchSignature(hex.EncodeToString(sign([]byte(secret), timestamp+".", r.Body)), offered...); err != nil {
		return err
	}
	return checkTimestamp(timestamp, now)
}

func verifySlack(r Request, secret string, now time.Time) error {
	timestamp := r.Header("X-Slack-Request-Timestamp")
	want := "v0=" + hex.EncodeToString(sign([]byte(secret), "v0:"+timestamp+":", r.Body))
	if err := matchSignature(want, r.Header("X-Slack-Signature")); err != nil {
		return err
	}
	return checkTimestamp(timestamp, now)
}

// standardHeaders also reads the older names, which Svix sends for Clerk, Resend and others.
// It never mixes the two sets, so the id that marks a repeat is the one that was signed.
func standardHeaders(r Request) (id, timestamp, signatures string) {
	if id := r.Header("Webhook-Id"); id != "" {
		return id, r.Header("Webhook-Timestamp"), r.Header("Webhook-Signature")
	}
	return r.Header("Svix-Id"), r.Header("Svix-Timestamp"), r.Header("Svix-Signature")
}

func verifyStandard(r Request, secret string, now time.Time) error {
	id, timestamp, signatures := standardHeaders(r)
	offered := strings.Fields(signatures)
	for _, key := range standardKeys(secret) {
		want := "v1," + base64.StdEncoding.EncodeToString(sign(key, id+"."+timestamp+".", r.Body))
		if id != "" && matchSignature(want, offered...) == nil {
			return checkTimestamp(timestamp, now)
		}
	}
	return ErrSignature
}

// standardKeys gives the keys that a secret may stand for. Without the prefix,
// the reference libraries still decode it, while other senders use it as it is.
func standardKeys(secret string) [][]byte {
	var keys [][]byte
	encoded, prefixed := strings.CutPrefix(secret, standardPrefix)
	if key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err == nil && len(key) > 0 {
		keys = append(keys, key)
	}
	if !prefixed {
		keys = append(keys, []byte(secret))
	}
	return keys
}

func verifyGeneric(r Request, secret string, _ time.Time) error {
	return matchSignature(secret, r.URLSecret)
}

func sign(key []byte, prefix string, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

// matchSignature compares in constant time, so that the time taken tells nothing of the wanted value.
func matchSignature(want string, offered ...string) error {
	for _, candidate := range offered {
		if hmac.Equal([]byte(want), []byte(candidate)) {
			return nil
		}
	}
	return ErrSignature
}

func checkTimestamp(timestamp string, now time.Time) error {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || seconds < now.Unix()-toleranceSeconds || seconds > now.Unix()+toleranceSeconds {
		return ErrTimestamp
	}
	return nil
}

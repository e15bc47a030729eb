package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/services/gateway/internal/auditlog"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// auditRow is an event with the ids of accounts turned into names.
type auditRow struct {
	api.Event
	ActorName   string
	SubjectName string
	Facts       map[string]string
}

// HasCredential is false for what the system did.
func (r auditRow) HasCredential() bool { return r.CredentialID != uuid.Nil }

func showAudit(v *visit) error {
	query, export, err := v.auditQuery()
	if err != nil {
		return err
	}
	events, err := auditlog.List(v.r.Context(), v.bus, v.from, query)
	if err != nil {
		return err
	}
	eventFacts := make([]map[string]string, len(events.Items))
	var mentioned []string
	for i, event := range events.Items {
		eventFacts[i] = auditFacts(event.Data)
		mentioned = append(mentioned, event.Actor, event.Subject)
		mentioned = slices.AppendSeq(mentioned, maps.Values(eventFacts[i]))
	}
	names, err := v.namesOf(mentioned)
	if err != nil {
		return err
	}
	rows := make([]auditRow, len(events.Items))
	for i, event := range events.Items {
		facts := eventFacts[i]
		for field, text := range facts {
			facts[field] = cmp.Or(names[text], text)
		}
		about := slices.DeleteFunc([]string{names[event.Subject], facts["route"], facts["slug"]}, func(name string) bool { return name == "" })
		rows[i] = auditRow{event, names[event.Actor], strings.Join(about, " · "), facts}
	}
	return v.show("audit", v.t("Audit log"), view{
		"Rows": rows, "Pager": v.pager(events.NextCursor), "Types": audit.EventTypes(), "Export": api.ExportAudit.Path + "?" + export.Encode(),
	})
}

func downloadCheckpoints(v *visit) error {
	checkpoints, err := auditlog.Checkpoints(v.r.Context(), v.bus, v.from)
	if err != nil {
		return err
	}
	text, err := api.Marshal(checkpoints)
	if err != nil {
		return err
	}
	file := web.NewStream(v.w, "application/json")
	file.FileName = "ambit-audit-" + time.Now().In(v.zone).Format(time.DateOnly) + ".json"
	_, _ = file.Write(text) // A failure means that the browser has gone.
	return nil
}

// auditQuery reads the filter, with its days in the organization's time zone. It also
// returns the same filter as the parameters of the export's link.
func (v *visit) auditQuery() (api.AuditQuery, url.Values, error) {
	query := api.AuditQuery{Type: v.field("type"), Actor: v.field("actor")}
	for name, bound := range map[string]*time.Time{"from": &query.Since, "to": &query.Until} {
		if v.field(name) == "" {
			continue
		}
		day, err := time.ParseInLocation(time.DateOnly, v.field(name), v.zone)
		if err != nil {
			return query, nil, v.mistake(name, v.t("Write days as YYYY-MM-DD."))
		}
		*bound = day
	}
	if !query.Until.IsZero() {
		query.Until = query.Until.AddDate(0, 0, 1).Add(-time.Microsecond)
	}
	export, err := api.ExportAudit.Encode(query)
	query.Page = v.page()
	return query, export.Params, err
}

// namesOf returns the name of each account whose id is among the texts. It reuses the memory of texts.
func (v *visit) namesOf(texts []string) (map[string]string, error) {
	ids := slices.DeleteFunc(texts, func(text string) bool { return uuid.Validate(text) != nil })
	slices.Sort(ids)
	names := map[string]string{"system": v.t("System")}
	for some := range slices.Chunk(slices.Compact(ids), api.MaxPageSize) {
		accounts, err := call(v, api.ListAccounts, api.AccountQuery{Page: api.Page{Limit: len(some)}, IDs: strings.Join(some, ",")})
		if err != nil {
			return nil, err
		}
		for _, account := range accounts.Items {
			names[account.ID.String()] = nameOf(account)
		}
	}
	return names, nil
}

func auditFacts(data jsontext.Value) map[string]string {
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(data, &fields)
	facts := map[string]string{}
	for field, value := range fields {
		text := string(value)
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &text)
		}
		if value.Kind() != 'n' && text != "" {
			facts[field] = text
		}
	}
	return facts
}

package console

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

// suggestionRow is a suggested rule, with the app that holds its origin, if any.
type suggestionRow struct {
	api.SuggestedRule
	App *api.App
}

func (v *visit) suggestedRules() ([]api.SuggestedRule, error) {
	var calls errgroup.Group
	list := startAll(&calls, v, api.ListSuggestedRules, api.Page{})
	err := calls.Wait()
	return list.Items, err
}

func (v *visit) suggestions(apps []api.App) ([]suggestionRow, error) {
	suggested, err := v.suggestedRules()
	var rows []suggestionRow
	for _, rule := range suggested {
		rows = append(rows, suggestionRow{rule, siteRows([]string{rule.Origin}, apps)[0].App})
	}
	return rows, err
}

// answerSuggestion takes a suggestion off the list. If the form names an app, it first adds the rule to that.
func answerSuggestion(v *visit) error {
	notice := v.t("Dismissed.")
	if key := v.field("app"); key != "" {
		if err := v.addSuggestedRule(key); err != nil {
			return err
		}
		notice = v.t("Saved.")
	}
	_, err := call(v, api.DeleteSuggestedRule, api.ByID{ID: v.id()})
	return v.done(err, notice)
}

func (v *visit) addSuggestedRule(key string) error {
	suggested, err := v.suggestedRules()
	if err != nil {
		return err
	}
	saved, err := call(v, api.GetApp, api.ByAppKey{Key: key})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(suggested, func(rule api.SuggestedRule) bool { return rule.ID == v.id() })
	if i < 0 || saved.Problem != "" || !slices.Contains(saved.Origins, suggested[i].Origin) {
		return api.NotFound
	}
	if !slices.Contains(saved.Reads, suggested[i].Rule) {
		saved.Reads = append(saved.Reads, suggested[i].Rule)
	}
	_, err = call(v, api.SaveApp, api.AppChange{Key: key, AppDefinition: saved.AppDefinition})
	return err
}

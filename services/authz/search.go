package authz

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// commonMatches is the number of matches at which a search stops using its index.
// With so many, reading the accounts in order fills a page sooner.
const commonMatches = 500

func (s *authz) listAccounts(ctx context.Context, _ *auth.Caller, in *api.AccountQuery) (*api.List[api.Account], error) {
	ids, err := parseIDs(in.IDs)
	if err != nil {
		return nil, err
	}
	queries := store.New(s.DB.With(lookingUp))
	filter := store.ListAccountsParams{
		Before:      paging.Before(in.Cursor),
		RowLimit:    paging.RowLimit(in.Limit),
		Ids:         ids,
		UsernameKey: names.Fold(in.Username),
		Search:      names.Fold(in.Search),
	}
	if filter.Search != "" && ids == nil {
		likely, err := queries.SearchSuffixes(ctx, store.SearchSuffixesParams{Search: filter.Search, RowLimit: commonMatches})
		if err != nil || len(likely) == 0 {
			return &api.List[api.Account]{}, err
		}
		if len(likely) < commonMatches {
			filter.Ids = likely
		}
	}
	rows, err := queries.ListAccounts(ctx, filter)
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.Account) (api.Account, uuid.UUID, error) { return *viewAccount(row), row.ID, nil })
}

// parseIDs gives nil for an empty list.
func parseIDs(list string) (ids []uuid.UUID, _ error) {
	if list == "" {
		return nil, nil
	}
	for text := range strings.SplitSeq(list, ",") {
		id, err := uuid.Parse(strings.TrimSpace(text))
		if err != nil || len(ids) == api.MaxPageSize {
			return nil, api.Invalid("ids", "must be up to %d account ids, with commas between them", api.MaxPageSize)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

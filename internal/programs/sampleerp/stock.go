package sampleerp

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const itemsPerPage = 10

var warehouses = []string{"Hamburg", "Leeds", "Porto"}

// Item is one article in stock.
type Item struct {
	ID           int
	SKU, Name    string
	Warehouse    string
	OnHand       int
	MinimumLevel int
}

// Low reports whether the item should be restocked.
func (i Item) Low() bool { return i.OnHand < i.MinimumLevel }

func firstStock() (items []Item) {
	parts := []string{"hex bolt", "washer", "bracket", "hinge", "spring", "bearing", "gasket", "rivet", "pulley", "flange", "nozzle", "spindle"}
	for _, part := range parts {
		for _, material := range []string{"Steel", "Brass", "Copper", "Nylon", "Zinc"} {
			id := len(items) + 1
			items = append(items, Item{
				ID: id, SKU: fmt.Sprintf("P-%03d", id), Name: material + " " + part,
				Warehouse: warehouses[id%len(warehouses)], OnHand: id * 137 % 480, MinimumLevel: 40 + id%4*20,
			})
		}
	}
	return items
}

// Stock returns every item that has not been deleted.
func (e *ERP) Stock() []Item {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.stock)
}

// stockList is one page of a search.
type stockList struct {
	Search, Warehouse  string
	LowOnly            bool
	Warehouses         []string
	Items              []Item
	Total, Page, Pages int
	Previous, Next     string
}

func (e *ERP) listStock(v visit) {
	query := v.r.URL.Query()
	list := stockList{Search: strings.TrimSpace(query.Get("q")), Warehouse: query.Get("warehouse"), LowOnly: query.Has("low"), Warehouses: warehouses}
	items := slices.DeleteFunc(e.Stock(), func(item Item) bool {
		return !strings.Contains(strings.ToLower(item.SKU+" "+item.Name), strings.ToLower(list.Search)) ||
			list.Warehouse != "" && item.Warehouse != list.Warehouse || list.LowOnly && !item.Low()
	})
	page, _ := strconv.Atoi(query.Get("page"))
	list.Total = len(items)
	list.Pages = max(1, (len(items)+itemsPerPage-1)/itemsPerPage)
	list.Page = min(max(page, 1), list.Pages)
	list.Items = items[(list.Page-1)*itemsPerPage : min(list.Page*itemsPerPage, len(items))]
	if list.Page > 1 {
		list.Previous = pageAddress(query, list.Page-1)
	}
	if list.Page < list.Pages {
		list.Next = pageAddress(query, list.Page+1)
	}
	v.show("stock", "Stock", list)
}

func pageAddress(query url.Values, page int) string {
	query.Set("page", strconv.Itoa(page))
	return "/stock?" + query.Encode()
}

func (e *ERP) showItem(v visit) {
	for _, item := range e.Stock() {
		if strconv.Itoa(item.ID) == v.r.PathValue("id") {
			v.show("item", item.Name, item)
			return
		}
	}
	http.NotFound(v.w, v.r)
}

func (e *ERP) deleteItem(v visit) {
	e.mu.Lock()
	e.stock = slices.DeleteFunc(e.stock, func(item Item) bool { return strconv.Itoa(item.ID) == v.r.PathValue("id") })
	e.mu.Unlock()
	v.redirect("/stock")
}

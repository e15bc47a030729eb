package sampleerp

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const firstOrderNumber = 1001

// Order is a sales order.
type Order struct {
	Number   string
	Customer string
	Lines    []Line
	// Quantity is that of all lines together.
	Quantity  int
	Shipping  string
	GiftWrap  bool
	CreatedBy string
	CreatedAt time.Time
}

// Line is one line of an order. It need not name an item.
type Line struct {
	Quantity int
	Item     string
}

type orderForm struct {
	Customer string
	Items    []Item
	Problem  string
}

// Orders returns every order, oldest first.
func (e *ERP) Orders() []Order {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.orders)
}

func (e *ERP) listOrders(v visit) {
	orders := e.Orders()
	slices.Reverse(orders)
	v.show("orders", "Sales orders", orders)
}

func (e *ERP) newOrder(v visit) { v.show("new-order", "New sales order", orderForm{Items: e.Stock()}) }

// linesOf reads the rows of the form that are not blank. It returns none if one of them is wrong.
func linesOf(quantities, items []string) (lines []Line, total int) {
	for i, text := range quantities {
		var line Line
		if i < len(items) {
			line.Item = items[i]
		}
		if text+line.Item == "" {
			continue
		}
		if line.Quantity, _ = strconv.Atoi(text); line.Quantity < 1 {
			return nil, 0
		}
		lines = append(lines, line)
		total += line.Quantity
	}
	return lines, total
}

func (e *ERP) createOrder(v visit) {
	form := orderForm{Customer: strings.TrimSpace(v.r.PostFormValue("customer")), Items: e.Stock()}
	lines, quantity := linesOf(v.r.PostForm["quantity"], v.r.PostForm["item"])
	if form.Customer == "" || len(lines) == 0 {
		form.Problem = "An order needs a customer and a quantity of at least 1."
		v.show("new-order", "New sales order", form)
		return
	}
	e.mu.Lock()
	order := Order{
		Number: fmt.Sprintf("SO-%d", firstOrderNumber+len(e.orders)), Customer: form.Customer, Lines: lines, Quantity: quantity,
		Shipping: v.r.PostFormValue("shipping"), GiftWrap: v.r.PostFormValue("gift_wrap") != "",
		CreatedBy: v.account, CreatedAt: time.Now(),
	}
	e.orders = append(e.orders, order)
	e.mu.Unlock()
	v.redirect("/orders/" + order.Number + "?new")
}

func (e *ERP) showOrder(v visit) {
	for _, order := range e.Orders() {
		if order.Number == v.r.PathValue("number") {
			v.show("order", "Sales order", map[string]any{"Order": order, "New": v.r.URL.Query().Has("new")})
			return
		}
	}
	http.NotFound(v.w, v.r)
}

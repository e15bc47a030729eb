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
	Number    string
	Customer  string
	Quantity  int
	Shipping  string
	GiftWrap  bool
	CreatedBy string
	CreatedAt time.Time
}

type orderForm struct {
	Customer, Quantity, Problem string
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

func (e *ERP) createOrder(v visit) {
	form := orderForm{Customer: strings.TrimSpace(v.r.PostFormValue("customer")), Quantity: v.r.PostFormValue("quantity")}
	quantity, err := strconv.Atoi(form.Quantity)
	if form.Customer == "" || err != nil || quantity < 1 {
		form.Problem = "An order needs a customer and a quantity of at least 1."
		v.show("new-order", "New sales order", form)
		return
	}
	e.mu.Lock()
	order := Order{
		Number: fmt.Sprintf("SO-%d", firstOrderNumber+len(e.orders)), Customer: form.Customer, Quantity: quantity,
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

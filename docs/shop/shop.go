// Package shop is an example: a shop that keeps the click id that a visitor arrives with, and reports their order to Hopline.
package shop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

const ninetyDays = 90 * 24 * 60 * 60

// KeepClick wraps the shop's pages. It keeps a visitor's latest click id in a cookie of the shop's own.
func KeepClick(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id := r.URL.Query().Get("hl_click"); id != "" {
			http.SetCookie(w, &http.Cookie{Name: "hl_click", Value: id, Path: "/", MaxAge: ninetyDays, HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode})
		}
		pages.ServeHTTP(w, r)
	})
}

// ClickID returns the id to store with an order. It is empty if the buyer came by no tracked link.
func ClickID(r *http.Request) string {
	cookie, err := r.Cookie("hl_click")
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Order is a paid order. For a refund, give it a number of its own and a negative amount.
type Order struct {
	ClickID  string `json:"click_id"`
	Name     string `json:"name"`
	Number   string `json:"external_id"`
	Cents    int64  `json:"amount"`
	Currency string `json:"currency"`
}

// Report sends an order to Hopline with a key that may record conversions. After an error it is safe to send again.
func Report(ctx context.Context, hoplineURL, key string, order Order) error {
	body, _ := json.Marshal(order) // Strings and numbers cannot fail.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hoplineURL+"/api/v1/conversions", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		problem, _ := io.ReadAll(response.Body)
		return fmt.Errorf("order %s was not recorded: %s", order.Number, problem)
	}
	return nil
}

package conversion

import (
	"maps"
	"slices"
)

// Tally adds up conversions by name and currency. The zero value is empty.
type Tally struct {
	sums map[kind]sum
}

type kind struct{ name, currency string }

type sum struct{ count, amount int64 }

// Add counts a conversion, and reports whether it is the first of its name and currency.
func (t *Tally) Add(c *Conversion) (first bool) {
	one := sum{count: 1, amount: c.Money.Amount}
	if c.IsRefund() {
		one.count = 0
	}
	return t.add(kind{c.Name, c.Money.Currency}, one)
}

// Merge adds all that another tally has.
func (t *Tally) Merge(other Tally) {
	for k, s := range other.sums {
		t.add(k, s)
	}
}

func (t *Tally) add(k kind, more sum) (first bool) {
	if t.sums == nil {
		t.sums = map[kind]sum{}
	}
	s, known := t.sums[k]
	t.sums[k] = sum{s.count + more.count, s.amount + more.amount}
	return !known
}

// Conversions counts those with that name, or all if it is empty. It leaves out refunds.
func (t Tally) Conversions(name string) (count int64) {
	for k, s := range t.sums {
		if name == "" || name == k.name {
			count += s.count
		}
	}
	return count
}

// Rate returns the conversions for each of so many clicks, or nil if there are no clicks.
func (t Tally) Rate(name string, clicks int64) *float64 {
	if clicks == 0 {
		return nil
	}
	return new(float64(t.Conversions(name)) / float64(clicks))
}

// Revenue returns the sales less the refunds in each currency, in the order of their codes. A name that is
// not empty limits it to the conversions with that name.
func (t Tally) Revenue(name string) []Money {
	amounts := map[string]int64{}
	for k, s := range t.sums {
		if k.currency != "" && (name == "" || name == k.name) {
			amounts[k.currency] += s.amount
		}
	}
	revenue := make([]Money, 0, len(amounts))
	for _, code := range slices.Sorted(maps.Keys(amounts)) {
		revenue = append(revenue, Money{code, amounts[code]})
	}
	return revenue
}

// ByName divides the tally by the names of its conversions.
func (t Tally) ByName() map[string]Tally {
	byName := map[string]Tally{}
	for k, s := range t.sums {
		named := byName[k.name]
		named.add(k, s)
		byName[k.name] = named
	}
	return byName
}

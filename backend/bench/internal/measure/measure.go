// Package measure is what the two benchmarks share: their choice of rows, and percentiles.
package measure

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

// Row is one measurement of a benchmark B.
type Row[B any] struct {
	Name    string
	Measure func(B) error
}

// Rows are measurements, in the order in which they are taken.
type Rows[B any] []Row[B]

func (rows Rows[B]) names() (names []string) {
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names
}

// Flag declares -rows, whose value is for Choose.
func (rows Rows[B]) Flag() *string {
	return flag.String("rows", strings.Join(rows.names(), ","), "the rows to measure")
}

// Choose returns the rows that a list with commas names.
func (rows Rows[B]) Choose(list string) (Rows[B], error) {
	wanted, names := strings.Split(list, ","), rows.names()
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row[B]) bool { return !slices.Contains(wanted, row.Name) }), nil
}

// Run measures each row, until one fails.
func (rows Rows[B]) Run(b B) error {
	for _, row := range rows {
		if err := row.Measure(b); err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
	}
	return nil
}

// Percentile sorts samples, and returns the one that share of them do not exceed.
func Percentile(samples []float64, share float64) float64 {
	slices.Sort(samples)
	return samples[min(int(share*float64(len(samples))), len(samples)-1)]
}

package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// furnish does what follows the checkout, and says what the worktree has to do without. It may be done twice.
func (g Git) furnish(ctx context.Context, u Unfinished, step func(string)) (lacks []string, err error) {
	made, ok := checkoutAt(u.Path)
	if !ok {
		return nil, fmt.Errorf("%s is no worktree", u.Path)
	}
	born := u.Branch
	if u.Adopted {
		born = ""
	}
	if err := made.recordBirth(born, u.Birth); err != nil {
		return nil, err
	}
	lacks = g.checkOutSubmodules(ctx, u.From, u.Path, step)
	if from, ok := checkoutAt(u.From); ok && !from.Bare() {
		uncopied, err := g.copyIgnored(ctx, u, made, step)
		if err != nil {
			return nil, err
		}
		lacks = append(lacks, uncopied...)
	}
	g.settle(ctx, made)
	return lacks, ctx.Err()
}

// settle dates the index after the files. git reads again each file that is no older than the index,
// and a look, which runs no filter, would then take every filtered file for changed.
func (g Git) settle(ctx context.Context, c Checkout) {
	index := filepath.Join(c.gitDir, "index")
	info, err := os.Stat(index)
	if filters, _ := g.Filters(ctx, c); err != nil || len(filters) == 0 {
		return
	}
	// The file system's clock lags by some milliseconds, and no edit may seem older than the index.
	const lag = 20 * time.Millisecond
	next := info.ModTime().Truncate(time.Second).Add(time.Second)
	time.Sleep(min(time.Until(next), time.Second) + lag)
	if time.Now().After(next) {
		_ = os.Chtimes(index, time.Time{}, next) // without it they are only shown as left out
	}
}

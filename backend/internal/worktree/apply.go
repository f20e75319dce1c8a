package worktree

import (
	"context"
	"errors"
)

// ErrPartly says that some files were changed, and could not be changed back.
var ErrPartly = errors.New("some files were changed")

// Apply changes the files. If it fails it changes them back, or else its error is ErrPartly. It
// touches neither the index nor any ref. What a crash cuts short, FinishReversal completes.
func (r Reversal) Apply(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	var wanted []side
	for _, d := range r.deltas {
		wanted = append(wanted, d.new)
	}
	err := r.git.put(ctx, r.c, wanted, r.wantedVerbatim)
	if _, untouched := errors.AsType[untouchedError](err); err == nil || untouched {
		return err
	}
	if _, backErr := r.git.advance(ctx, r.c, r.After, r.Before, r.Verbatim); backErr != nil {
		return errors.Join(err, ErrPartly)
	}
	return err
}

// FinishReversal completes a Reversal from before to after. It returns the files that it has left
// alone, because they have since become something else.
func (g Git) FinishReversal(ctx context.Context, c Checkout, before, after string) (strayed []string, err error) {
	return g.advance(ctx, c, before, after, g.VerbatimOf(ctx, c.common, after))
}

// advance brings to after each file that is still as in before.
func (g Git) advance(ctx context.Context, c Checkout, before, after, verbatim string) (strayed []string, err error) {
	planned, err := g.deltas(ctx, c.Root, before, after)
	if err != nil {
		return nil, err
	}
	now, err := g.Snapshot(ctx, c)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, d := range planned {
		paths = append(paths, d.new.path)
	}
	present, err := g.entries(ctx, c.Root, now.Tree, paths...)
	if err != nil {
		return nil, err
	}
	var wanted []side
	for _, d := range planned {
		name := d.new.path
		f, exists := measure(c, name, false)
		_, leftOut := leftOutOf(now.LeftOut, name)
		switch {
		case present[name] == d.new && !leftOut && (d.new.exists() || !exists):
		case present[name] == d.old && d.old.exists() && !leftOut, !exists:
			wanted = append(wanted, d.new)
		case f.Modified.IsZero(): // a folder, which goes with its last file or has come in a file's place
			if d.new.exists() {
				wanted = append(wanted, d.new)
			}
		case !present[name].exists() && !d.new.exists() && !leftOut: // it is ignored by now
			if id, _ := g.line(ctx, c.Root, "hash-object", "--", name); id == d.old.id {
				wanted = append(wanted, d.new)
			}
		default:
			strayed = append(strayed, name)
		}
	}
	return strayed, g.put(context.WithoutCancel(ctx), c, wanted, verbatim)
}

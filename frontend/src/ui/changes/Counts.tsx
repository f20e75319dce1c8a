const short = new Intl.NumberFormat("en", { notation: "compact" });

/** Lines added and removed. */
export function Counts({ added, removed }: { added: number; removed: number }) {
  if (added + removed === 0) return null;
  return (
    <span className="counts" role="img" aria-label={`${added} lines added, ${removed} removed`}>
      {added > 0 && <span className="counts-added">+{short.format(added)}</span>}
      {removed > 0 && <span className="counts-removed">−{short.format(removed)}</span>}
    </span>
  );
}

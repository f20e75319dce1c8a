import "./stage.css";
import { Fragment, useEffect } from "react";
import { Group, Panel, Separator, useGroupRef } from "react-resizable-panels";
import { resize } from "../../layout/edit";
import { firstTerminal, tabOf, type Pane, type Split } from "../../layout/layout";
import { arrange } from "../../state/arrange";
import { usePage } from "../../state/store";
import { TerminalPane } from "./TerminalPane";

/** The selected tab. */
export function Stage({ selected }: { selected: string }) {
  const root = usePage((state) => tabOf(state.layout, selected)?.root);
  const zoomed = usePage((state) => state.zoomed);
  if (!root) return null;
  return (
    <div className="stage">
      {"terminal" in root || zoomed ? (
        <TerminalPane key={selected} id={selected} place={"terminal" in root ? "alone" : "zoomed"} />
      ) : (
        <PaneTree pane={root} />
      )}
    </div>
  );
}

function PaneTree({ pane }: { pane: Pane }) {
  if ("terminal" in pane) return <TerminalPane key={pane.terminal} id={pane.terminal} place="split" />;
  return <SplitGroup key={pane.direction + pane.panes.map(firstTerminal).join()} split={pane} />;
}

const panelId = (pane: Pane) => `split-${firstTerminal(pane)}`;

function sharesOf({ panes }: Split): Record<string, number> {
  const total = panes.reduce((sum, pane) => sum + pane.size, 0);
  return Object.fromEntries(panes.map((pane) => [panelId(pane), (100 * pane.size) / total]));
}

function SplitGroup({ split }: { split: Split }) {
  const group = useGroupRef();
  // Another window may have dragged this split. Following it is no person's change, and stores nothing.
  useEffect(() => void group.current?.setLayout(sharesOf(split)), [group, split]);
  return (
    <Group
      groupRef={group}
      orientation={split.direction === "row" ? "horizontal" : "vertical"}
      defaultLayout={sharesOf(split)}
      onLayoutChanged={(sizes, { isUserInteraction }) => {
        const shares = split.panes.map((pane) => [firstTerminal(pane), sizes[panelId(pane)] ?? 1] as const);
        if (isUserInteraction) arrange((layout) => resize(layout, Object.fromEntries(shares)));
      }}
    >
      {split.panes.map((pane, i) => (
        <Fragment key={panelId(pane)}>
          {i > 0 && <Separator className="divider" aria-label="Resize split" />}
          <Panel id={panelId(pane)} minSize={split.direction === "row" ? 120 : 90}>
            <PaneTree pane={pane} />
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}

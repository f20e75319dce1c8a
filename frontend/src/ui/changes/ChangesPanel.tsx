import { GitBranch, Maximize2, Minimize2 } from "lucide-react";
import { useEffect, useRef } from "react";
import { usePage } from "../../state/store";
import { statusAt } from "../../state/worktrees";
import { EmptyState, IconButton, Panel, Screen } from "../kit";
import { LandBar } from "../landing/LandBar";
import { ScopedReview } from "./Review";
import { leaveStage, showScope, takeStage, useShownReview } from "./shown";

export function ChangesPanel() {
  const actions = <IconButton icon={Maximize2} label="Fill the window" onClick={takeStage} />;
  return (
    <Panel title="Changes" width={560} actions={actions}>
      <Shown onNeedRoom={takeStage} />
    </Panel>
  );
}

export function ChangesScreen() {
  const stage = useRef<HTMLDivElement>(null);
  useEffect(() => stage.current?.focus(), []);
  const heading = (
    <>
      <span />
      <IconButton icon={Minimize2} label="Show beside the terminal" onClick={leaveStage} />
    </>
  );
  return (
    <Screen title="Changes" heading={heading}>
      <div className="review-stage" ref={stage} data-screen tabIndex={-1}>
        <Shown />
      </div>
    </Screen>
  );
}

function Shown({ onNeedRoom }: { onNeedRoom?: () => void }) {
  const { folder, scope } = useShownReview();
  const isWorktree = usePage((state) => folder !== undefined && statusAt(state, folder)?.linked);
  if (folder === undefined) return <EmptyState icon={GitBranch} title="No terminal is selected" />;
  return (
    <ScopedReview
      key={folder}
      {...{ folder, scope, onNeedRoom }}
      onScope={(next) => showScope(folder, next)}
      below={(unsent) => isWorktree && <LandBar root={folder} quiet={unsent} />}
    />
  );
}

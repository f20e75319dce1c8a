import "./shell.css";
import { PanelLeft } from "lucide-react";
import { usePage } from "../../state/store";
import { features, places } from "../features";
import { Spinner } from "../kit";
import { Dialogs } from "../kit/Dialog";
import { DeadKeys } from "../settings/DeadKeys";
import { Sidebar } from "../sidebar/Sidebar";
import { Stage } from "../stage/Stage";
import { Boundary } from "./Boundary";
import { CommandButton } from "./CommandButton";
import { Dragging } from "./Dragging";
import { Edge } from "./Edge";
import { HostDown } from "./HostDown";
import { Notices } from "./Notices";
import { Toasts } from "./Toasts";

export function App() {
  const link = usePage((state) => state.link);
  return (
    <div className="app" data-link={link.state}>
      <Boundary name="The page">
        {link.state === "connecting" && (
          <main className="empty late">
            <Spinner label="Starting…" />
          </main>
        )}
        {link.state === "down" && <HostDown outage={link.outage} />}
        {(link.state === "live" || link.state === "lost") && <Workspace />}
      </Boundary>
      <Boundary name="A dialog">
        <Dialogs />
      </Boundary>
      <Toasts />
    </div>
  );
}

function Workspace() {
  return (
    <Dragging>
      <Notices />
      <DeadKeys />
      <div className="columns">
        <Left />
        <main className="main">
          {features.map(({ banner: Banner }, i) => (
            <Boundary key={i}>{Banner && <Banner />}</Boundary>
          ))}
          <Centre />
        </main>
        <Right />
      </div>
    </Dragging>
  );
}

function Left() {
  if (usePage((state) => state.sidebar)) {
    return (
      <>
        <Sidebar />
        <Edge side="left" label="Resize sidebar" />
      </>
    );
  }
  return (
    <nav className="rail" aria-label="Terminals">
      <CommandButton command="sidebar.toggle" icon={PanelLeft} />
    </nav>
  );
}

function Centre() {
  const selected = usePage((state) => state.selected);
  const screen = usePage((state) => places("screens").find((place) => place.id === state.screen));
  const Cover = screen?.component ?? (selected === null ? features.find(({ welcome }) => welcome)?.welcome : undefined);
  return (
    <Boundary key={screen?.id} name={screen?.title ?? "This tab"}>
      {Cover ? <Cover /> : selected !== null && <Stage selected={selected} />}
    </Boundary>
  );
}

function Right() {
  const panel = usePage((state) => places("panels").find((place) => place.id === state.panel));
  if (!panel) return null;
  return (
    <>
      <Edge side="right" label={`Resize ${panel.title}`} />
      <Boundary key={panel.id} name={panel.title}>
        <panel.component />
      </Boundary>
    </>
  );
}

import "./ui/base.css";
import "./ui/kit";
import { createRoot } from "react-dom/client";
import { reportUncaughtErrors } from "./api/errors";
import { nameShiftTab } from "./api/system";
import { acceptDroppedFiles } from "./commands/paste";
import { bindCommands, runShortcut } from "./commands/shortcuts";
import { splitCommands } from "./commands/splits";
import { addCommands } from "./commands/table";
import { tabCommands } from "./commands/tabs";
import { terminalCommands } from "./commands/terminal";
import { windowCommands } from "./commands/window";
import { keepProjectsInPlace } from "./state/arrange";
import { trackAttention } from "./state/attention";
import { ownFocus } from "./state/focus";
import { connect } from "./state/link";
import { rememberSelection } from "./state/selection";
import { followTheme } from "./state/theme";
import { onViewsChanged, startViews, viewOf } from "./terminal";
import { loadFont } from "./terminal/look";
import { addFeature, type Feature } from "./ui/features";
import { App } from "./ui/shell/App";

reportUncaughtErrors();
nameShiftTab();
addCommands([...tabCommands, ...splitCommands, ...terminalCommands, ...windowCommands]);
Object.values(import.meta.glob<Feature>("./ui/*/feature.tsx", { eager: true, import: "default" })).forEach(addFeature);

followTheme();
rememberSelection();
keepProjectsInPlace();
startViews();
trackAttention();
bindCommands();
ownFocus({ viewOf, onViewsChanged }, runShortcut);
acceptDroppedFiles();
connect();

void loadFont().then(() => createRoot(document.getElementById("root")!).render(<App />));

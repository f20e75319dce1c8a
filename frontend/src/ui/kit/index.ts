// The parts that every feature is drawn with. Their look comes from ../tokens.css.
import "./kit.css";

export { toast, toastError } from "../../state/toasts";
export { Banner } from "./Banner";
export { Button, IconButton } from "./Button";
export { closeDialog, confirm, Dialog, openDialog } from "./Dialog";
export { EmptyState, Spinner } from "./EmptyState";
export { Panel } from "./Panel";
export { StateBadge, StateIcon, stateOf } from "./State";
export { formatBytes, formatSpan, useNow } from "./units";

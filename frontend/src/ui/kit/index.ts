// The parts that every feature is drawn with. Their look comes from ../tokens.css.
import "./kit.css";

export { closeDialog, confirm, openDialog } from "../../state/dialogs";
export { stateInFull, stateOf } from "../../state/standing";
export { counted, formatBytes, formatMoment, formatSpan, sentence } from "../../state/units";
export { toast, toastError } from "../../state/toasts";
export { Banner } from "./Banner";
export { Button, IconButton } from "./Button";
export { Choices } from "./Choices";
export { Clipped } from "./Clipped";
export { Dialog } from "./Dialog";
export { EmptyState, Spinner } from "./EmptyState";
export { Exact } from "./Exact";
export { Folded } from "./Folded";
export { LongList, type LongListHandle } from "./LongList";
export { Panel } from "./Panel";
export { Screen, walkStops } from "./Screen";
export { hasAge, StateBadge, StateIcon } from "./State";
export { Suggest } from "./Suggest";
export { uniqueKey } from "./uniqueKey";
export { useNow } from "./useNow";

export { focusTerminal, selectTerminal, togglePanel } from "./focus";

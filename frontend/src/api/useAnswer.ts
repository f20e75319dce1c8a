export { useAnswer } from "../state/useAnswer";

export { usePaced } from "../state/usePaced";

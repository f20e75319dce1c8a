import { usePage } from "../../state/store";
import { features, places } from "../features";
import { Dialogs } from "../kit/Dialog";

export function App() {
  const panel = usePage((state) => places("panels").find((place) => place.id === state.panel));
  const screen = usePage((state) => places("screens").find((place) => place.id === state.screen));
  return (
    <div style={{ display: "flex", height: "100%" }}>
      <main style={{ flex: 1 }}>
        {features.map((feature, i) => feature.banner && <feature.banner key={i} />)}
        {screen && <screen.component />}
      </main>
      {panel && <panel.component />}
      <Dialogs />
    </div>
  );
}

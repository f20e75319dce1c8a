import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { connect } from "./state/link";
import { addFeature, type Feature } from "./ui/features";
import { App } from "./ui/shell/App";

Object.values(import.meta.glob<Feature>("./ui/*/feature.tsx", { eager: true, import: "default" })).forEach(addFeature);
connect();
createRoot(document.getElementById("root")!).render(<App />);

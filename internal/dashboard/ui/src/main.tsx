// First, so that each page's own styles come after these and win a tie.
import "./kit/styles/index.css";

import { render } from "preact";
import { startTheme } from "./kit/theme";
import { App } from "./shell/App";

startTheme();
const root = document.getElementById("app");
if (root) render(<App />, root);

// First, so that each page's own styles come after these and win a tie.
import "./kit/styles/index.css";

import { render } from "preact";
import { ignoreRepeatedClicks } from "./kit/repeatedClicks";
import { startTheme } from "./kit/theme";
import { App } from "./shell/App";

startTheme();
ignoreRepeatedClicks();
const root = document.getElementById("app");
if (root) render(<App />, root);

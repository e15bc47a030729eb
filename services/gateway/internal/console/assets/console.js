// @ts-check
// Starts the console's behaviour. Pages are rendered by the server; the script sends their forms and keeps them live.
import { startControls } from "./controls.js";
import { startForms } from "./forms.js";
import { startInbox } from "./inbox.js";
import { startLive } from "./live.js";
import { startSuggestions } from "./suggestions.js";

startControls();
startForms();
startInbox();
startLive();
startSuggestions();

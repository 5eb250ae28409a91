// Puts a refusal's message in the language of the page around it.

import { translated } from "./kit/server-words.js";

const message = document.querySelector(".lede");
const english = message.textContent;
message.textContent = translated(english);
if (message.textContent !== english) message.removeAttribute("lang");

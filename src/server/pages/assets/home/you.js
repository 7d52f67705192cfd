// The user's own facts, and the devices that are paired.

import { make } from "../dom.js";
import { when } from "../format.js";
import { get, remove } from "./api.js";
import { factList } from "./facts.js";
import { attempt, refresh, section } from "./parts.js";

/**
 * @import { View } from "./parts.js"
 * @typedef {{ id: string, name: string, paired_at: string, seen_at: string | null, current: boolean }} Device
 */

const INSTALL = "Open the browser's menu, or Share on an iPhone, and choose Add to Home Screen.";
const ADDRESS = "Pairing lasts while this address stays the same. A quick tunnel's changes each time it starts.";

/** @returns {Promise<View>} */
export async function you() {
  const [{ facts }, { devices }] = await Promise.all([get("memory/facts"), get("devices")]);
  const isInstalled = matchMedia("(display-mode: standalone)").matches;
  return {
    title: "You",
    body: [
      section("Facts for every call", factList(facts, null)),
      section("Paired devices", make("ul.list", ...devices.map(deviceRow)), make("p.quiet", ADDRESS)),
      !isInstalled && section("Keep Ghost at hand", make("p.card", INSTALL)),
    ],
  };
}

/** @param {Device} device */
function deviceRow({ id, name, paired_at, seen_at, current }) {
  const onclick = attempt(async () => {
    if (confirm(`Unpair ${name}? It is shut out at once.`)) await remove(`devices/${id}`).then(refresh);
  });
  const words = make("span.grow", make("b", { dir: "auto" }, name), make("small", current ? "This device" : `Last used: ${when(seen_at ?? paired_at)}`));
  return make("li.row", words, make("button.plain.harmful", { onclick, "aria-label": `Unpair ${name}` }, "Unpair"));
}

// What a room or a turn has cost. An unknown price is not zero.

import { dollars, t } from "../kit/words.js";

export function spent({ cost, estimated }, budget = null) {
  if (cost === null) return t("cost.unknown");
  const amount = estimated && cost > 0 ? t("cost.about", { cost: dollars(cost) }) : dollars(cost);
  return budget === null ? amount : t("cost.of", { amount, budget: dollars(budget) });
}

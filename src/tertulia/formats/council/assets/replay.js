// Steps through a council's record in the order in which its parts came in.

const STEP_MS = 1200;

export function replay(root) {
  const controls = root.querySelector(".replay");
  if (!controls) return;
  const [play, slider] = ["button", "input"].map((tag) => controls.querySelector(tag));
  let timer = null;

  function show() {
    const now = slider.valueAsNumber;
    for (const element of root.querySelectorAll("[data-step]")) {
      const { step, until = Infinity } = element.dataset;
      element.hidden = now < Number(step) || now >= Number(until);
    }
  }

  function stop() {
    clearInterval(timer);
    timer = null;
    play.textContent = play.dataset.play;
  }

  play.addEventListener("click", ({ detail }) => {
    // The second click of a double click would undo the first.
    if (detail > 1) return;
    if (timer) return stop();
    if (slider.value === slider.max) slider.value = 0;
    play.textContent = play.dataset.pause;
    show();
    timer = setInterval(() => {
      slider.stepUp();
      show();
      if (slider.value === slider.max || !slider.isConnected) stop();
    }, STEP_MS);
  });
  slider.addEventListener("input", () => {
    stop();
    show();
  });
  controls.hidden = false;
}

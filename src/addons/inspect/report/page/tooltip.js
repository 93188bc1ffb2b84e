// The tooltip, which follows the pointer or the keyboard's focus.

function showTip(target, x, y) {
  const element = document.getElementById("tip");
  let owner = target;
  while (owner && !tips.has(owner)) owner = owner.parentNode;
  element.hidden = !owner;
  if (!owner) return;
  // An open dialog covers everything outside it.
  const layer = owner.closest("dialog") ?? document.body;
  if (element.parentNode !== layer) layer.append(element);
  const tip = tips.get(owner);
  element.textContent = typeof tip === "function" ? tip() : tip;
  // At the left edge it has its full width, which decides where it fits.
  element.style.left = 0;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = y + 18 + element.offsetHeight <= clientHeight;
  element.style.left = `${Math.max(0, Math.min(x + 14, clientWidth - element.offsetWidth - 8))}px`;
  element.style.top = `${fitsBelow ? y + 18 : Math.max(0, y - element.offsetHeight - 24)}px`;
}

function hideTip() {
  const element = document.getElementById("tip");
  element.hidden = true;
  document.body.append(element);
}

function showTipOfFocus() {
  const target = document.activeElement;
  if (!target.matches(":focus-visible")) return hideTip();
  const { left, bottom } = target.getBoundingClientRect();
  if (bottom < 0 || bottom > innerHeight + 1) hideTip();
  else showTip(target, left, bottom - 12);
}

addEventListener("pointermove", event => showTip(event.target, event.clientX, event.clientY));
addEventListener("focusin", showTipOfFocus);
addEventListener("scroll", showTipOfFocus, { capture: true });
addEventListener("keydown", event => event.key === "Escape" && hideTip());
document.documentElement.addEventListener("pointerleave", hideTip);

// What the page cannot do with styles alone. Without this script it can still be read.

const svgNamespace = "http://www.w3.org/2000/svg";

/**
 * @param {string} selector
 * @param {ParentNode} [parent]
 * @returns {HTMLElement[]}
 */
function all(selector, parent = document) {
  return Array.from(parent.querySelectorAll(selector));
}

/**
 * @param {string} text
 * @param {string} address
 * @returns {HTMLAnchorElement}
 */
function link(text, address) {
  return Object.assign(document.createElement("a"), { textContent: text, href: address });
}

/** @returns {void} */
function listContents() {
  all("nav")[0].append(...all("h2").map((heading) => link(heading.innerText, `#${heading.id}`)));
}

/**
 * Sides differ in their numbers of frames, so each shows the one as far along as the slider is.
 * @param {HTMLInputElement} slider
 * @returns {void}
 */
function showFrames(slider) {
  const along = slider.valueAsNumber / Math.max(Number(slider.max), 1);
  const labels = all(".frames").map((side) => {
    const frames = all("figure", side);
    const shown = frames[Math.round(along * (frames.length - 1))];
    for (const frame of frames) frame.hidden = frame !== shown;
    return shown.textContent;
  });
  slider.setAttribute("aria-valuetext", labels.join("; "));
}

/**
 * @param {HTMLImageElement} image
 * @returns {Element}
 */
function drawingOf(image) {
  const text = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

/**
 * The page has a picture for each panel. This puts them in rows, under the figure's title.
 * @param {HTMLElement} figure
 * @returns {string} The text of an SVG file.
 */
function wholeFigure(figure) {
  const whole = document.createElementNS(svgNamespace, "svg");
  const title = figure.querySelector("h4");
  const titleHeight = 24;
  const panels = Array.from(figure.querySelectorAll("img"), drawingOf);
  let width = 0;
  let height = title ? titleHeight : 0;
  while (panels.length > 0) {
    const top = height;
    let left = 0;
    for (const panel of panels.splice(0, Number(figure.dataset.columns))) {
      panel.setAttribute("x", String(left));
      panel.setAttribute("y", String(top));
      whole.append(panel);
      left += Number(panel.getAttribute("width"));
      height = Math.max(height, top + Number(panel.getAttribute("height")));
    }
    width = Math.max(width, left);
  }
  whole.setAttribute("width", String(width));
  whole.setAttribute("height", String(height));
  whole.setAttribute("viewBox", `0 0 ${width} ${height}`);
  whole.insertAdjacentHTML("afterbegin", '<rect width="100%" height="100%" fill="white"/>');
  if (title) {
    const style = 'x="50%" y="17" text-anchor="middle" font-family="sans-serif" font-size="14"';
    whole.insertAdjacentHTML("beforeend", `<text ${style}>${title.innerHTML}</text>`);
  }
  return new XMLSerializer().serializeToString(whole);
}

/**
 * @param {HTMLElement} figure
 * @returns {void}
 */
function offerSvg(figure) {
  const save = link("SVG", "#");
  save.download = `${figure.dataset.name}.svg`;
  const makeFile = () => {
    save.href = URL.createObjectURL(new Blob([wholeFigure(figure)], { type: "image/svg+xml" }));
  };
  // The file is made when it is first wanted, by a click or by the link's menu.
  for (const type of ["click", "auxclick", "contextmenu"]) {
    save.addEventListener(type, makeFile, { once: true });
  }
  all(".files", figure)[0].append(" ", save);
}

/**
 * Says that a table or a formula scrolls, whenever it is wider than its place.
 * @param {HTMLElement} box
 * @returns {void}
 */
function watchScrolling(box) {
  const hint = document.createElement("div");
  hint.className = "hint";
  hint.textContent = "Scroll sideways for more →";
  box.before(hint);
  const rounding = 1; // Widths are whole pixels.
  const mark = () => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("wide", hidden > rounding);
    box.classList.toggle("more", hidden - box.scrollLeft > rounding);
  };
  box.addEventListener("scroll", mark);
  new ResizeObserver(mark).observe(box);
}

/**
 * Notes how narrow each element can be, in ems of its font, so that print can shrink it to fit.
 * @param {HTMLElement[]} elements
 * @returns {void}
 */
function measureForPrint(elements) {
  const spare = 1.03; // Small type is a little wider than in proportion.
  for (const element of elements) element.style.width = "min-content";
  const ems = elements.map((element) => {
    return element.offsetWidth / parseFloat(getComputedStyle(element).fontSize);
  });
  elements.forEach((element, i) => {
    element.style.width = "";
    element.style.setProperty("--ems", String(spare * ems[i]));
  });
}

listContents();
const slider = document.querySelector("input");
slider?.addEventListener("input", () => showFrames(slider));
all("figure[data-name]:has(img)").forEach(offerSvg);
document.fonts.load('1em "Ritzkit Math"').then(() => {
  measureForPrint(all(".formula > p, table"));
  all(".scroll, .formula").forEach(watchScrolling);
});

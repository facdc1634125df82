// The one line that says when something did not work.

const notice = document.getElementById("notice");

// A lasting notice stays until the next thing that the user does has worked.
export function showNotice(text, lasting) {
  if (!lasting && "lasting" in notice.dataset) return;
  notice.textContent = text;
  notice.hidden = false;
  notice.toggleAttribute("data-lasting", lasting);
}

export function clearNotice(lastingToo) {
  if (!lastingToo && "lasting" in notice.dataset) return;
  notice.hidden = true;
  delete notice.dataset.lasting;
}

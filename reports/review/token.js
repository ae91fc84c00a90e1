// Opens a link that has no token, or an old one, with the token that this browser last used here.

/** @param {string | null | undefined} token */
function enter(token) {
  if (!token || token === new URLSearchParams(location.search).get("token")) return;
  location.replace(`/?${new URLSearchParams({ token })}${location.hash}`);
}

const address = /** @type {HTMLInputElement} */ (document.getElementById("address"));
address.addEventListener("input", () => enter(/token=(\w{26,})/.exec(address.value)?.[1]));

const enterWithKept = () => enter(localStorage.getItem("replaydiff:token"));
addEventListener("storage", enterWithKept);
enterWithKept();

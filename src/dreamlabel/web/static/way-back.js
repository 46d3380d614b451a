// The way from a project back to the start page. Only the tab knows it: a project's link leads to no other.

const KEY = "start page";

export function markWayBack() {
  try {
    sessionStorage.setItem(KEY, location.pathname);
  } catch {
    // The browser's Back button still leads there.
  }
}

export function wayBack() {
  try {
    return sessionStorage.getItem(KEY);
  } catch {
    return null;
  }
}

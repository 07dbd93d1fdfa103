const leave = setTimeout(() => {
  if (!document.hidden) location.replace(document.getElementById("web").href);
}, 2500);
const stay = () => clearTimeout(leave);
addEventListener("blur", stay);
addEventListener("pagehide", stay);
addEventListener("click", stay);
document.addEventListener("visibilitychange", stay);
location.href = document.getElementById("app").href;

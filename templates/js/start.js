// Runs before the body is read. Every other script is a block of its own, and shares through `page`.
document.documentElement.classList.add("scripts");

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

page.chartLibrary = inflate(document.getElementById("chart-library").textContent);

// Writes the chat of write.py through the Vercel AI SDK: npm install ai zod && node write.mjs
import { writeFileSync } from "node:fs";
import { convertToModelMessages, readUIMessageStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3, convertArrayToReadableStream } from "ai/test";
import { z } from "zod";

const system = "You help customers of Tarn Kit.";
const order = { order_id: "TK-55102", status: "shipped", carrier_note: "Left at door." };
const tools = { get_order: tool({ inputSchema: z.object({ order_id: z.string() }), execute: async () => order }) };
const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } });
const says = (delta) => [
  { type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta }, { type: "text-end", id: "t" }, finish("stop"),
];
const script = [
  [{ type: "tool-call", toolCallId: "c1", toolName: "get_order", input: '{"order_id":"TK-55102"}' }, finish("tool-calls")],
  says("It has shipped."),
  says("You are welcome."),
];
const model = new MockLanguageModelV3({ doStream: async () => ({ stream: convertArrayToReadableStream(script.shift()) }) });

const shown = [];
for (const text of ["Where is order TK-55102?", "Thanks."]) {
  shown.push({ id: "u", role: "user", parts: [{ type: "text", text }] });
  const result = streamText({ model, system, tools, messages: await convertToModelMessages(shown), stopWhen: stepCountIs(3) });
  let reply;
  for await (reply of readUIMessageStream({ stream: result.toUIMessageStream() }));
  shown.push(reply);
}
writeFileSync("vercel.ui.json", JSON.stringify({ system, messages: shown }) + "\n");
writeFileSync("vercel.model.json", JSON.stringify({ system, messages: await convertToModelMessages(shown) }) + "\n");

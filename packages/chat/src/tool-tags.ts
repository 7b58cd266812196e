/** The tags of the tool convention that Hermes and Qwen share. They are plain text where a vocabulary lacks them. */
export const CALL_OPEN = '<tool_call>';
export const CALL_CLOSE = '</tool_call>';
export const RESULT_OPEN = '<tool_response>';
export const RESULT_CLOSE = '</tool_response>';
export const TOOL_TAGS = [CALL_OPEN, CALL_CLOSE, RESULT_OPEN, RESULT_CLOSE];

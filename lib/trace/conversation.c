#include "trace/conversation.h"

/* Stepfork's OpenAI integration keeps the provider's body under "request". */
static const struct sf_json *body_of(const struct sf_json *input)
{
    const struct sf_json *request = sf_json_get(input, "request");

    return sf_json_is(request, SF_JSON_OBJECT) ? request : input;
}

const struct sf_json *sf_request_messages(const struct sf_json *input)
{
    const struct sf_json *messages =
        sf_json_is(input, SF_JSON_ARRAY)
            ? input
            : SF_JSON_FIRST(body_of(input), "messages", "input", "contents", "prompt");

    /* LangChain sends a batch of one conversation. */
    if (sf_json_is(sf_json_at(messages, 0), SF_JSON_ARRAY) &&
        sf_json_is(sf_json_dig(messages, "0.0"), SF_JSON_OBJECT))
        messages = sf_json_at(messages, 0);
    return sf_json_is(messages, SF_JSON_ARRAY) ? messages : NULL;
}

struct sf_str sf_message_role(const struct sf_json *message)
{
    static const char *const spellings[][2] = {
        {"system", "system"},
        {"developer", "system"},
        {"SystemMessage", "system"},
        {"MessageRole.SYSTEM", "system"},
        {"user", "user"},
        {"human", "user"},
        {"HumanMessage", "user"},
        {"assistant", "assistant"},
        {"ai", "assistant"},
        {"model", "assistant"},
        {"AIMessage", "assistant"},
        {"tool", "tool"},
        {"ToolMessage", "tool"},
    };
    const struct sf_json *class_path =
        sf_json_get(message, "id"); /* of a serialised LangChain message */
    const struct sf_json *role = sf_json_or(sf_json_at(class_path, sf_json_count(class_path) - 1),
                                            SF_JSON_FIRST(message, "role", "type", "0"));

    for (size_t i = 0; i < SF_COUNT(spellings); i++)
        if (sf_str_is_nocase(sf_json_text(role), spellings[i][0]))
            return sf_str_of(spellings[i][1]);
    return sf_json_text(role);
}

static struct sf_str join(struct sf_arena *arena, struct sf_str head, const char *gap,
                          struct sf_str tail)
{
    struct sf_buf joined = {0};

    if (!head.len || !tail.len)
        return head.len || !tail.ptr ? head : tail;
    sf_buf_add(&joined, head);
    sf_buf_puts(&joined, gap);
    sf_buf_add(&joined, tail);
    return sf_buf_finish(&joined, arena);
}

struct sf_str sf_content_text(struct sf_arena *arena, const struct sf_json *content)
{
    struct sf_buf joined = {0};

    if (sf_json_is(content, SF_JSON_OBJECT))
        return sf_content_text(arena, SF_JSON_FIRST(content, "content", "text", "contents", "parts",
                                                    "blocks", "kwargs", "data"));
    if (!sf_json_is(content, SF_JSON_ARRAY))
        return sf_json_text(content);
    SF_EACH_ITEM (block, content) {
        struct sf_str text = sf_content_text(arena, block);

        if (joined.len && text.len)
            sf_buf_putc(&joined, '\n');
        sf_buf_add(&joined, text);
    }
    return joined.len ? sf_buf_finish(&joined, arena) : SF_NO_STR;
}

struct sf_str sf_request_system_prompt(struct sf_arena *arena, const struct sf_json *input)
{
    enum {
        MOST_PARTS = 64
    };
    const struct sf_json *messages = sf_request_messages(input);
    struct sf_str prompt =
        sf_content_text(arena, SF_JSON_FIRST(body_of(input), "system", "instructions",
                                             "system_prompt", "system_instruction",
                                             "systemInstruction", "config.system_instruction"));
    size_t parts = 0;

    SF_EACH_ITEM (message, messages) {
        /* A system message in the middle of a conversation is a reminder, not the role's prompt. */
        if (!sf_str_is(sf_message_role(message), "system") || parts++ == MOST_PARTS) {
            if (prompt.len)
                break;
            continue;
        }
        const struct sf_json *content = sf_json_or(sf_json_at(message, 1), message);
        prompt = join(arena, prompt, "\n\n", sf_content_text(arena, content));
    }
    return prompt;
}

struct sf_str sf_request_last_text(struct sf_arena *arena, const struct sf_json *input)
{
    const struct sf_json *messages = sf_request_messages(input);

    return sf_content_text(arena, sf_json_at(messages, sf_json_count(messages) - 1));
}

static void add_declarations(struct sf_arena *arena, sf_declared_tool_list *tools,
                             const struct sf_json *list)
{
    SF_EACH_ITEM (item, list) {
        const struct sf_json *function = sf_json_or(sf_json_get(item, "function"), item);
        struct sf_declared_tool tool = {
            .name = sf_json_get_text(function, "name"),
            .description = sf_json_get(function, "description"),
            .parameters = SF_JSON_FIRST(function, "parameters", "input_schema", "inputSchema",
                                        "parameters_json_schema"),
        };

        if (tool.name.len)
            SF_PUSH(arena, tools, tool);
        else
            add_declarations(arena, tools,
                             SF_JSON_FIRST(item, "function_declarations", "functionDeclarations"));
    }
}

sf_declared_tool_list sf_request_tools(struct sf_arena *arena, const struct sf_json *input)
{
    sf_declared_tool_list tools = {0};

    add_declarations(
        arena, &tools,
        SF_JSON_FIRST(body_of(input), "tools", "functions", "kwargs.tools", "config.tools"));
    return tools;
}

static void add_requested(struct sf_arena *arena, sf_requested_call_list *calls,
                          const struct sf_json *value)
{
    static const char *const envelopes[] = {
        "choices", "candidates", "generations",   "message",      "kwargs",  "content", "parts",
        "output",  "tool_calls", "function_call", "functionCall", "toolUse", NULL,
    };
    const struct sf_json *function = sf_json_or(SF_JSON_FIRST(value, "function", "custom"), value);
    struct sf_str type = sf_json_get_text(value, "type");
    struct sf_requested_call call = {
        .id = sf_json_text(SF_JSON_FIRST(value, "call_id", "id", "toolUseId")),
        .name = sf_json_get_text(function, "name"),
        .arguments = SF_JSON_FIRST(function, "arguments", "args", "input"),
    };

    /* The Responses API names the tools that it defines, such as shell, only by an item's type. */
    if (!call.name.len && sf_str_ends(type, "_call") && sf_json_get(value, "call_id")) {
        call.name = sf_str_slice(type, 0, type.len - strlen("_call"));
        call.arguments =
            sf_json_or(SF_JSON_FIRST(value, "action", "actions", "operation", "arguments"), value);
    }
    /* A provider runs its server tools, and those of remote MCP servers, itself. */
    if (sf_str_starts(type, "server_") || sf_str_starts(type, "mcp_"))
        return;
    if (call.name.len && (call.arguments || function != value)) {
        SF_PUSH(arena, calls, call);
        return;
    }
    SF_EACH_ITEM (item, value)
        add_requested(arena, calls, item);
    SF_EACH_MEMBER (member, value) {
        /* LangChain repeats a provider's blocks in a list of its own. */
        bool is_repeated =
            sf_str_is(member->key, "content") && sf_json_count(sf_json_get(value, "tool_calls"));

        if (sf_json_is_container(member->value) && !is_repeated &&
            sf_str_index(member->key, envelopes) >= 0)
            add_requested(arena, calls, member->value);
    }
}

sf_requested_call_list sf_response_calls(struct sf_arena *arena, const struct sf_json *output)
{
    sf_requested_call_list calls = {0};

    add_requested(arena, &calls, output);
    return calls;
}

const struct sf_json *sf_requested_arguments(struct sf_arena *arena,
                                             const struct sf_requested_call *call)
{
    const struct sf_json *parsed = sf_json_parse(arena, sf_json_text(call->arguments), NULL);

    return sf_json_or(sf_json_or(parsed, call->arguments), sf_json_object(arena));
}

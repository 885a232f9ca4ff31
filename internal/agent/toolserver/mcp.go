package toolserver

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hearsay/internal/chat"
)

// mcpHandler keeps no sessions, so a client's connection outlasts a chat, and a run.
func (s *Server) mcpHandler() http.Handler {
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxRequest}
	serverFor := func(r *http.Request) *mcp.Server { return s.mcpServer(r.PathValue(chatID)) }
	return mcp.NewStreamableHTTPHandler(serverFor, options)
}

// mcpServer answers in middleware: with registered tools, the SDK would turn
// away a call of an unknown tool before it was recorded.
func (s *Server) mcpServer(id string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "support-tools", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch req := req.(type) {
			case *mcp.ListToolsRequest:
				return s.mcpList(id)
			case *mcp.CallToolRequest:
				result, err := s.call(id, req.Params.Name, func(string) string { return string(req.Params.Arguments) })
				if err != nil {
					return nil, err
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result}}}, nil
			}
			return next(ctx, method, req)
		}
	})
	return server
}

func (s *Server) mcpList(id string) (mcp.Result, error) {
	text, err := s.list(id)
	if err != nil {
		return nil, err
	}
	definitions, err := chat.ParseTools(text)
	if err != nil {
		return nil, err
	}
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, d := range definitions {
		tool := &mcp.Tool{Name: d.Name, Description: d.Description, InputSchema: d.Parameters}
		result.Tools = append(result.Tools, tool)
	}
	return result, nil
}

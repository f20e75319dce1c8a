// Package logs opens a process's rotating log.
//
// A message is a constant, because bundles carry messages. Users' text goes in fields.
package logs

import (
	"io"
	"path/filepath"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/natefinch/lumberjack.v2"
)

// Open returns a logger that writes JSON lines to part.log in dir: 5 MB, and two older files.
// A log that can't be written is no reason to stop, so its errors are dropped.
func Open(dir, part string) *zap.Logger {
	file := &lumberjack.Logger{Filename: filepath.Join(dir, part+".log"), MaxSize: 5, MaxBackups: 2}
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(format), zapcore.AddSync(file), zap.InfoLevel)
	return zap.New(core, zap.ErrorOutput(zapcore.AddSync(io.Discard)))
}
